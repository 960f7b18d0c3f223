/* DXC warns of `if (x);` only when the semicolon is on the same line, and of `for (;;);` only when
 * the next statement is indented further. The digests hold neither lines nor columns. */
#include "daemon/scan/outline.h"
#include "daemon/scan/tokens.h"

/* Returns the token after the parentheses that *rest opens with. */
static Token take_condition(Bytes *rest)
{
    Token token = token_take(rest);

    if (!token_is_mark(token, '('))
        return token;
    for (size_t depth = 1; depth && token.kind != TOKEN_END;) {
        token = token_take(rest);
        depth += token_is_mark(token, '(');
        depth -= token_is_mark(token, ')');
    }
    Bytes ahead = *rest;
    return token_take(&ahead);
}

bool may_have_empty_body(Bytes text, bool is_macro)
{
    uint64_t braces_of_do = 0; /* a stack of bits, one for each open brace */
    bool after_do = false, after_body_of_do = false;

    for (Token token; (token = token_take(&text)).kind != TOKEN_END;) {
        if (!after_body_of_do && token_takes_body(token)) {
            Token body = take_condition(&text);
            if (token_is_mark(body, ';') || token_is_mark(body, ')') || token_is_mark(body, ',') ||
                (is_macro && body.kind == TOKEN_END))
                return true;
        }
        after_body_of_do = token_is_mark(token, '}') && (braces_of_do & 1);
        if (token_is_mark(token, '{'))
            braces_of_do = braces_of_do << 1 | after_do;
        else if (token_is_mark(token, '}'))
            braces_of_do >>= 1;
        after_do = token_is(token, "do");
    }
    return false;
}
