/* Allocation that never returns NULL: running out of memory ends the process.
 * Everything here is released with free(). */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include "support/system.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))
#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

NEVER_NULL void *memory_zeroed(size_t count, size_t size);
NEVER_NULL void *memory_resize(void *block, size_t count, size_t size);

/* Makes room for element number `count` of an array that only this function has sized. */
NEVER_NULL void *memory_extend(void *array, size_t count, size_t size);

/* NULL stays NULL. */
char *string_copy(const char *text);
NEVER_NULL PRINTF_LIKE(1, 2) char *string_format(const char *format, ...);
NEVER_NULL PRINTF_LIKE(1, 0) char *string_vformat(const char *format, va_list arguments);

/* Frees *slot and stores a copy of `text` there. */
void string_replace(char **slot, const char *text);
