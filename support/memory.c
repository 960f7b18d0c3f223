#include "support/memory.h"

#include <stdckdint.h>
#include <stdio.h>
#include <string.h>

static void *checked(void *block)
{
    if (!block)
        abort();
    return block;
}

void *memory_zeroed(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *memory_resize(void *block, size_t count, size_t size)
{
    size_t total;

    return checked(ckd_mul(&total, count ? count : 1, size) ? NULL : realloc(block, total));
}

void *memory_extend(void *array, size_t count, size_t size)
{
    enum {
        FIRST_CAPACITY = 8
    };

    if (count == 0)
        return memory_resize(array, FIRST_CAPACITY, size);
    if (count >= FIRST_CAPACITY && (count & (count - 1)) == 0)
        return memory_resize(array, count * 2, size);
    return array;
}

char *string_copy(const char *text)
{
    size_t size = text ? strlen(text) + 1 : 0;

    /* On Windows, strdup would go round the worker's own malloc. */
    return text ? memcpy(checked(malloc(size)), text, size) : NULL;
}

char *string_vformat(const char *format, va_list arguments)
{
    char *text;

    if (vasprintf(&text, format, arguments) < 0)
        abort();
    return text;
}

char *string_format(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void string_replace(char **slot, const char *text)
{
    char *copy = string_copy(text);

    free(*slot);
    *slot = copy;
}
