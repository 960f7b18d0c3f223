#include "client/cli/words.h"

#include <string.h>

static bool is_blank(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

const char *words_split(Bytes text, StringList *words)
{
    /* On Windows a backslash is part of a path, as in \\server\share, except before a quote. */
    const char *escaped = SYSTEM_IS_WINDOWS ? "\"" : " \t\"'\\";

    if (text.size && memchr(text.data, '\0', text.size))
        return "it holds NUL bytes; save it as UTF-8";

    char *word = memory_resize(NULL, text.size, 1), quote = 0;
    for (const char *at = text.data, *end = at + text.size; at < end;) {
        size_t size = 0;
        if (is_blank(*at)) {
            at++;
            continue;
        }
        for (; at < end && (quote || !is_blank(*at)); at++) {
            if (*at == '\\' && quote != '\'' && at + 1 < end && strchr(escaped, at[1]))
                word[size++] = *++at;
            else if (*at == quote)
                quote = 0;
            else if (!quote && (*at == '"' || *at == '\''))
                quote = *at;
            else
                word[size++] = *at;
        }
        string_list_adopt(words, bytes_to_string((Bytes){word, size}));
    }
    free(word);
    return quote ? "a quote is never closed" : NULL;
}

void words_mend_line_ends(Buffer *text)
{
    for (size_t i = 0; i < text->size; i++)
        if (text->data[i] == '\r' && (i + 1 == text->size || text->data[i + 1] != '\n'))
            text->data[i] = '\n';
}
