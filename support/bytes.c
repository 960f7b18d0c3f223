#include "support/bytes.h"

#include <stdio.h>
#include <string.h>

Bytes bytes_of_string(const char *text)
{
    return (Bytes){text, strlen(text)};
}

bool bytes_equal(Bytes left, Bytes right)
{
    return left.size == right.size && (!left.size || memcmp(left.data, right.data, left.size) == 0);
}

bool bytes_start_with(Bytes bytes, const char *prefix)
{
    Bytes wanted = bytes_of_string(prefix);

    return bytes.size >= wanted.size && bytes_equal((Bytes){bytes.data, wanted.size}, wanted);
}

bool bytes_contain(Bytes bytes, const char *text)
{
    return bytes.size && memmem(bytes.data, bytes.size, text, strlen(text));
}

Bytes bytes_skip(Bytes bytes, size_t count)
{
    if (count > bytes.size)
        count = bytes.size;
    return count ? (Bytes){bytes.data + count, bytes.size - count} : bytes;
}

bool bytes_are_utf16(Bytes text)
{
    return bytes_start_with(text, "\xFF\xFE") || bytes_start_with(text, "\xFE\xFF");
}

Bytes bytes_without_bom(Bytes text)
{
    return bytes_start_with(text, "\xEF\xBB\xBF") ? bytes_skip(text, 3) : text;
}

char *bytes_to_string(Bytes bytes)
{
    char *text = memory_resize(NULL, bytes.size + 1, 1);

    if (bytes.size)
        memcpy(text, bytes.data, bytes.size);
    text[bytes.size] = '\0';
    return text;
}

bool bytes_read_u32(Bytes bytes, size_t offset, uint32_t *value)
{
    if (offset > bytes.size || bytes.size - offset < sizeof *value)
        return false;
    memcpy(value, bytes.data + offset, sizeof *value);
    *value = le32toh(*value);
    return true;
}

bool bytes_take_line(Bytes *rest, Bytes *line)
{
    if (!rest->size)
        return false;
    const char *end = memchr(rest->data, '\n', rest->size);
    *line = (Bytes){rest->data, end ? (size_t)(end - rest->data) : rest->size};
    *rest = bytes_skip(*rest, line->size + 1);
    if (line->size && line->data[line->size - 1] == '\r')
        line->size--;
    return true;
}

bool string_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

char *buffer_reserve(Buffer *buffer, size_t size)
{
    size_t needed = buffer->size + size + 1;

    if (needed > buffer->capacity || !buffer->data) {
        buffer->capacity = needed > buffer->capacity * 2 ? needed + 63 : buffer->capacity * 2;
        buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
        buffer->data[buffer->size] = '\0';
    }
    return buffer->data + buffer->size;
}

void buffer_commit(Buffer *buffer, size_t size)
{
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void buffer_append(Buffer *buffer, const void *data, size_t size)
{
    if (!size)
        return;
    memcpy(buffer_reserve(buffer, size), data, size);
    buffer_commit(buffer, size);
}

void buffer_append_bytes(Buffer *buffer, Bytes bytes)
{
    buffer_append(buffer, bytes.data, bytes.size);
}

void buffer_append_string(Buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_append_u32(Buffer *buffer, uint32_t value)
{
    value = htole32(value);
    buffer_append(buffer, &value, sizeof value);
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments)
{
    enum {
        USUAL_SIZE = 128
    };
    va_list again;

    va_copy(again, arguments);
    int size = vsnprintf(buffer_reserve(buffer, USUAL_SIZE), USUAL_SIZE + 1, format, arguments);
    if (size > USUAL_SIZE)
        vsnprintf(buffer_reserve(buffer, (size_t)size), (size_t)size + 1, format, again);
    va_end(again);
    buffer_commit(buffer, size > 0 ? (size_t)size : 0);
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

const char *buffer_string(const Buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

Bytes buffer_bytes(const Buffer *buffer)
{
    return (Bytes){buffer_string(buffer), buffer->size};
}

char *buffer_take_string(Buffer *buffer)
{
    char *text = buffer->data ? buffer->data : memory_zeroed(1, 1);

    *buffer = (Buffer){};
    return text;
}

void buffer_drop_front(Buffer *buffer, size_t size)
{
    if (!size)
        return;
    buffer->size -= size;
    memmove(buffer->data, buffer->data + size, buffer->size + 1);
}

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){};
}
