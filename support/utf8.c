#include "support/utf8.h"

/* Of the character at the front; 0 when it is cut short, overlong, a surrogate or out of range. */
static size_t character_size(Bytes text)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.data;

    if (bytes[0] < 0x80)
        return 1;

    size_t size = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8 || size > text.size)
        return 0;

    uint32_t value = bytes[0] & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3FU);
    }
    return value < smallest[size] || value > 0x10FFFF || (value & ~0x7FFU) == 0xD800 ? 0 : size;
}

void utf8_append_valid(Buffer *buffer, Bytes text)
{
    while (text.size) {
        size_t size = character_size(text);

        if (size)
            buffer_append(buffer, text.data, size);
        else
            buffer_append_string(buffer, "\xEF\xBF\xBD");
        text = bytes_skip(text, size ? size : 1);
    }
}

void utf8_append_escaped(Buffer *buffer, Bytes text)
{
    while (text.size) {
        const unsigned char *bytes = (const unsigned char *)text.data;
        size_t size = character_size(text);
        Bytes character = {text.data, size ? size : 1};

        if (bytes[0] < ' ' || bytes[0] == 0x7F ||
            (size == 2 && bytes[0] == 0xC2 && bytes[1] < 0xA0))
            buffer_printf(buffer, "\\u%04x", bytes[size - 1]);
        else if (bytes_start_with(text, "\u2028") || bytes_start_with(text, "\u2029"))
            buffer_printf(buffer, "\\u20%02x", bytes[2] & 0x3FU);
        else if (bytes[0] == '"' || bytes[0] == '\\')
            buffer_printf(buffer, "\\%c", bytes[0]);
        else
            utf8_append_valid(buffer, character);
        text = bytes_skip(text, character.size);
    }
}
