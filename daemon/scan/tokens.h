/* Splits an item's text, which has no comments or continuations left, into tokens. Where the two
 * compilers would split differently, a token here covers all of theirs. */
#pragma once

#include <string.h>

#include "support/bytes.h"

typedef enum {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_STRING, /* with its quotes */
    TOKEN_MARK,   /* an operator or other punctuation */
} TokenKind;

typedef struct {
    TokenKind kind;
    Bytes text;
} Token;

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_name_part(char c)
{
    return ((unsigned char)((c | 0x20) - 'a') < 26) | (c == '_') | is_digit(c);
}

static inline bool token_is_mark(Token token, char mark)
{
    return token.kind == TOKEN_MARK && token.text.size == 1 && token.text.data[0] == mark;
}

static inline bool token_is(Token token, const char *text)
{
    return token.text.size && token.text.data[0] == text[0] && token.text.size == strlen(text) &&
           memcmp(token.text.data, text, token.text.size) == 0;
}

static inline bool token_is_one_of(Token token, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (token_is(token, texts[i]))
            return true;
    }
    return false;
}

static inline bool token_takes_body(Token token)
{
    return token_is(token, "if") || token_is(token, "for") || token_is(token, "while") ||
           token_is(token, "switch");
}

/* Takes the next token off the front of *rest. */
Token token_take(Bytes *rest);

/* Reads a decimal, octal or hexadecimal integer without a suffix, of at most 32 bits. */
bool number_read(Bytes text, uint32_t *value);
/* Whether both compilers take it as one token and say nothing, whatever the extensions. */
bool number_is_plain(Bytes text);
