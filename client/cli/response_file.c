#include "client/cli/response_file.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "support/file.h"

/* These hold for one command's files together, so files that name each other end quickly. */
enum {
    MOST_FILES = 1000,
    MOST_MIB = 16,
};

typedef struct {
    StringList *words;
    size_t files, bytes;
    Report *report;
} Expansion;

static bool is_blank(char character)
{
    return isspace((unsigned char)character);
}

/* Returns where the word ends, or NULL when a quote is left open. */
static const char *take_word(const char *at, Buffer *word)
{
    char quote = 0;

    for (; *at && (quote || !is_blank(*at)); at++) {
        if (*at == '\\' && quote != '\'' && at[1] && strchr(" \t\"'\\", at[1]))
            buffer_append(word, ++at, 1);
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else
            buffer_append(word, at, 1);
    }
    return quote ? NULL : at;
}

static bool expand(Expansion *expansion, const char *argument);

static bool fail(Expansion *expansion, const char *path, const char *cause)
{
    return report_error(expansion->report, EXIT_COMPILE_ERROR, "response file '%s': %s", path,
                        cause);
}

static bool expand_text(Expansion *expansion, const char *path, Bytes text)
{
    bool ok = true;

    if (memchr(text.data, '\0', text.size))
        return fail(expansion, path, "it holds NUL bytes; save it as UTF-8");
    for (const char *at = text.data; ok && *at;) {
        Buffer word = {0};

        if (is_blank(*at)) {
            at++;
            continue;
        }
        at = take_word(at, &word);
        ok = at ? expand(expansion, buffer_string(&word))
                : fail(expansion, path, "a quote is never closed");
        buffer_free(&word);
        if (!at)
            break;
    }
    return ok;
}

static bool expand(Expansion *expansion, const char *argument)
{
    const char *path = argument + 1;
    Buffer text = {0};
    int error = argument[0] == '@'
                    ? file_read(path, ((size_t)MOST_MIB << 20) - expansion->bytes, &text)
                    : ENOENT;
    bool ok = true;

    expansion->bytes += text.size;
    if (error == ENOENT)
        string_list_add(expansion->words, argument);
    else if (error == EFBIG || ++expansion->files > MOST_FILES)
        ok = report_error(expansion->report, EXIT_COMPILE_ERROR,
                          "response file '%s': a command may read %d of them, %d MiB in all; does "
                          "one name itself?",
                          path, MOST_FILES, MOST_MIB);
    else if (error)
        ok = fail(expansion, path, strerror(error));
    else
        ok = expand_text(expansion, path, bytes_without_bom(buffer_bytes(&text)));
    buffer_free(&text);
    return ok;
}

const StringList *response_files_expand(const StringList *arguments, StringList *storage,
                                        Report *report)
{
    Expansion expansion = {.words = storage, .report = report};
    bool any = false;

    for (size_t i = 0; i < arguments->count; i++)
        any |= arguments->items[i][0] == '@';
    if (!any)
        return arguments;

    for (size_t i = 0; i < arguments->count; i++) {
        if (!expand(&expansion, arguments->items[i]))
            return NULL;
    }
    return storage;
}
