#include "client/cli/response_file.h"

#include <errno.h>
#include <string.h>

#include "client/cli/words.h"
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

static bool expand(Expansion *expansion, const char *argument);

static bool fail(Expansion *expansion, const char *path, const char *cause)
{
    return report_error(expansion->report, EXIT_COMPILE_ERROR, "response file '%s': %s", path,
                        cause);
}

static bool expand_text(Expansion *expansion, const char *path, Bytes text)
{
    StringList words = {};
    const char *problem = words_split(text, &words);
    bool ok = !problem || fail(expansion, path, problem);

    for (size_t i = 0; ok && i < words.count; i++)
        ok = expand(expansion, words.items[i]);
    string_list_free(&words);
    return ok;
}

static bool expand(Expansion *expansion, const char *argument)
{
    const char *path = argument + 1;
    Buffer text = {};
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
