/* Bytes is a borrowed view. Buffer owns growing storage, starts as {}, and keeps a NUL after
 * its contents so that text in it is a C string. */
#pragma once

#include <stdint.h>

#include "support/memory.h"

typedef struct {
    const char *data;
    size_t size;
} Bytes;

typedef struct {
    char *data;
    size_t size;
    size_t capacity;
} Buffer;

Bytes bytes_of_string(const char *text);
bool bytes_equal(Bytes left, Bytes right);
bool bytes_start_with(Bytes bytes, const char *prefix);
bool bytes_contain(Bytes bytes, const char *text);
Bytes bytes_skip(Bytes bytes, size_t count);
Bytes bytes_without_bom(Bytes text);
/* By its byte order mark. */
bool bytes_are_utf16(Bytes text);
NEVER_NULL char *bytes_to_string(Bytes bytes);

/* Reads a little-endian word; false when it does not lie wholly inside. */
bool bytes_read_u32(Bytes bytes, size_t offset, uint32_t *value);

/* Takes the next line off the front of *rest, without its LF or CRLF; false at the end. */
bool bytes_take_line(Bytes *rest, Bytes *line);

bool string_starts_with(const char *text, const char *prefix);

/* Returns room for `size` more bytes; buffer_commit then counts those that were filled. */
NEVER_NULL char *buffer_reserve(Buffer *buffer, size_t size);
void buffer_commit(Buffer *buffer, size_t size);

void buffer_append(Buffer *buffer, const void *data, size_t size);
void buffer_append_bytes(Buffer *buffer, Bytes bytes);
void buffer_append_string(Buffer *buffer, const char *text);
void buffer_append_u32(Buffer *buffer, uint32_t value);
PRINTF_LIKE(2, 3) void buffer_printf(Buffer *buffer, const char *format, ...);
PRINTF_LIKE(2, 0) void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments);

/* The data pointer of the view is never NULL. */
Bytes buffer_bytes(const Buffer *buffer);
const char *buffer_string(const Buffer *buffer);
NEVER_NULL char *buffer_take_string(Buffer *buffer);
void buffer_drop_front(Buffer *buffer, size_t size);
void buffer_free(Buffer *buffer);
