#include "daemon/scan/tokens.h"

#include <string.h>

static const char *skip_number(const char *at, const char *end)
{
    for (at++; at < end; at++) {
        bool is_exponent_sign = (*at == '+' || *at == '-') && (at[-1] | 0x20) == 'e';
        if (!is_name_part(*at) && *at != '.' && !is_exponent_sign)
            break;
    }
    return at;
}

static const char *skip_string(const char *at, const char *end)
{
    for (at++; at < end && *at != '"'; at++) {
        if (*at == '\\' && at + 1 < end)
            at++;
    }
    return at < end ? at + 1 : end;
}

/* Only the pairs that conditions and macro bodies need to tell from two marks. */
static bool is_pair(char first, char second)
{
    if (second == '=')
        return first == '=' || first == '!' || first == '<' || first == '>';
    return first == second && strchr("&|<>+-#?", first);
}

Token token_take(Bytes *rest)
{
    const char *start = rest->data, *end = start + rest->size;

    while (start < end && (*start == ' ' || *start == '\n'))
        start++;
    const char *at = start;
    TokenKind kind;
    if (at == end) {
        kind = TOKEN_END;
    } else if (is_digit(*at) || (*at == '.' && at + 1 < end && is_digit(at[1]))) {
        kind = TOKEN_NUMBER;
        at = skip_number(at, end);
    } else if (is_name_part(*at)) {
        kind = TOKEN_NAME;
        while (at < end && is_name_part(*at))
            at++;
    } else if (*at == '"') {
        kind = TOKEN_STRING;
        at = skip_string(at, end);
    } else {
        kind = TOKEN_MARK;
        at += at + 1 < end && is_pair(at[0], at[1]) ? 2 : 1;
    }
    *rest = (Bytes){at, (size_t)(end - at)};
    return (Token){kind, {start, (size_t)(at - start)}};
}

static unsigned digit_value(char c)
{
    if (is_digit(c))
        return (unsigned)(c - '0');
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (unsigned)((c | 0x20) - 'a' + 10) : 16;
}

bool number_read(Bytes text, uint32_t *value)
{
    bool is_hexadecimal = text.size > 2 && text.data[0] == '0' && (text.data[1] | 0x20) == 'x';
    unsigned base = is_hexadecimal ? 16 : text.size && text.data[0] == '0' ? 8 : 10;
    uint64_t total = 0;

    for (size_t i = is_hexadecimal ? 2 : 0; i < text.size; i++) {
        unsigned digit = digit_value(text.data[i]);
        total = total * base + digit;
        if (digit >= base || total > UINT32_MAX)
            return false;
    }
    *value = (uint32_t)total;
    return text.size > 0;
}

static bool take_digits(Bytes *rest)
{
    size_t count = 0;

    while (count < rest->size && is_digit(rest->data[count]))
        count++;
    *rest = bytes_skip(*rest, count);
    return count > 0;
}

static bool take_one_of(Bytes *rest, const char *choices)
{
    if (!rest->size || !strchr(choices, rest->data[0]))
        return false;
    *rest = bytes_skip(*rest, 1);
    return true;
}

bool number_is_plain(Bytes text)
{
    bool is_unsigned = (text.data[text.size - 1] | 0x20) == 'u';
    uint32_t value;

    if (number_read((Bytes){text.data, text.size - is_unsigned}, &value))
        return true;
    take_digits(&text);
    bool is_float = take_one_of(&text, ".");
    take_digits(&text);
    if (take_one_of(&text, "eE")) {
        take_one_of(&text, "+-");
        is_float = take_digits(&text);
    }
    take_one_of(&text, "fF");
    return is_float && !text.size;
}
