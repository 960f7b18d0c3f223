#include "support/system.h"

#include <string.h>

void *memmem(const void *text, size_t text_size, const void *wanted, size_t wanted_size)
{
    const char *end = (const char *)text + text_size;

    for (const char *at = text; at && (size_t)(end - at) >= wanted_size;
         at = memchr(at + 1, *(const char *)wanted, (size_t)(end - at) - 1))
        if (memcmp(at, wanted, wanted_size) == 0)
            return (void *)at;
    return NULL;
}

char *strcasestr(const char *text, const char *wanted)
{
    for (size_t size = strlen(wanted); _strnicmp(text, wanted, size) != 0; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}
