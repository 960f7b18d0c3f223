/* The grammar of directives, as far as both compilers accept it in silence. */
#include <string.h>

#include "daemon/scan/outline.h"
#include "daemon/scan/tokens.h"

enum {
    MOST_PARAMETERS = 64
};

typedef struct {
    Token names[MOST_PARAMETERS];
    size_t count;
} Parameters;

static bool at_end(Bytes rest)
{
    return token_take(&rest).kind == TOKEN_END;
}

static void set_operand(const Outline *outline, Item *item, Bytes text)
{
    if (bytes_start_with(text, " "))
        text = bytes_skip(text, 1);
    item->operand = (Span){(uint32_t)(text.data - outline->text), (uint32_t)text.size};
}

static bool take_macro_name(Outline *outline, Item *item, Bytes *rest)
{
    Token name = token_take(rest);

    if (name.kind != TOKEN_NAME || token_is(name, "defined"))
        return false;
    item->macro = name_set_add(&outline->names, name_of(name.text));
    return true;
}

static bool is_parameter(const Parameters *parameters, Token token)
{
    for (size_t i = 0; i < parameters->count; i++) {
        if (bytes_equal(parameters->names[i].text, token.text))
            return true;
    }
    return false;
}

static bool take_parameters(Item *item, Bytes *rest, Parameters *parameters)
{
    for (;;) {
        Token name = token_take(rest);
        if (!parameters->count && token_is_mark(name, ')'))
            return true;
        if (parameters->count == MOST_PARAMETERS)
            return false;
        if (token_is_mark(name, '.') && bytes_start_with(*rest, "..")) {
            item->flags |= ITEM_VARIADIC;
            parameters->names[parameters->count++].text = bytes_of_string("__VA_ARGS__");
            *rest = bytes_skip(*rest, 2);
            return token_is_mark(token_take(rest), ')');
        }
        if (name.kind != TOKEN_NAME || is_parameter(parameters, name))
            return false;
        parameters->names[parameters->count++] = name;
        Token separator = token_take(rest);
        if (!token_is_mark(separator, ','))
            return token_is_mark(separator, ')');
    }
}

static bool has_valid_operators(Bytes body, const Parameters *parameters)
{
    bool is_first = true;

    for (Token token; (token = token_take(&body)).kind != TOKEN_END; is_first = false) {
        if (token_is(token, "##") && (is_first || at_end(body)))
            return false;
        if (token_is_mark(token, '#') && !is_parameter(parameters, token_take(&body)))
            return false;
    }
    return true;
}

static bool parse_define(Outline *outline, Item *item, Bytes rest)
{
    Parameters parameters;

    parameters.count = 0;
    if (!take_macro_name(outline, item, &rest))
        return false;
    if (bytes_start_with(rest, "(")) {
        item->flags |= ITEM_HAS_PARAMETERS;
        rest = bytes_skip(rest, 1);
        if (!take_parameters(item, &rest, &parameters))
            return false;
    } else if (rest.size && rest.data[0] != ' ') {
        return false;
    }
    set_operand(outline, item, rest);
    return !memchr(rest.data, '#', rest.size) || has_valid_operators(rest, &parameters);
}

static bool parse_lone_name(Outline *outline, Item *item, Bytes rest)
{
    return take_macro_name(outline, item, &rest) && at_end(rest);
}

/* `defined(NAME)` and its negation are read as #ifdef and #ifndef, so that they guard as well. */
static bool parse_if(Outline *outline, Item *item, Bytes rest)
{
    Token token = token_take(&rest);
    bool is_negated = token_is_mark(token, '!');

    if (!token_is(is_negated ? token_take(&rest) : token, "defined"))
        return true;
    Bytes inside = rest;
    bool has_parentheses = token_is_mark(token_take(&inside), '(');
    rest = has_parentheses ? inside : rest;
    if (take_macro_name(outline, item, &rest) &&
        (!has_parentheses || token_is_mark(token_take(&rest), ')')) && at_end(rest))
        item->kind = is_negated ? ITEM_IFNDEF : ITEM_IFDEF;
    return true;
}

static bool parse_nothing(Outline *outline, Item *item, Bytes rest)
{
    if (!at_end(rest))
        outline_refuse(outline, LANGUAGE_BOTH, "tokens follow an #else or an #endif");
    return true;
}

static bool parse_include(Outline *outline, Item *item, Bytes rest)
{
    Bytes name = outline_operand(outline, item);
    if (name.size < 3 || (item->flags & (ITEM_INNER_COMMENT | ITEM_CONTINUED)))
        return false;
    /* White space was squeezed, except in strings. */
    if (name.data[0] == '<' && !memchr(name.data, ' ', name.size))
        return memchr(name.data, '>', name.size) == &name.data[name.size - 1];
    return name.data[0] == '"' &&
           memchr(name.data + 1, '"', name.size - 1) == &name.data[name.size - 1];
}

static bool parse_pragma(Outline *outline, Item *item, Bytes rest)
{
    static const char *const on_macros[] = {"push_macro", "pop_macro", "include_alias", "poison"};
    /* Any other may turn on warnings about unused macros or undefined names. */
    static const char *const quieting[] = {"push", "pop", "ignored"};
    Token first = token_take(&rest), second = token_take(&rest);

    if (token_is(first, "once"))
        item->kind = ITEM_ONCE;
    if (token_is(second, "diagnostic"))
        return token_is_one_of(token_take(&rest), quieting, COUNT_OF(quieting));
    return !token_is_one_of(first, on_macros, COUNT_OF(on_macros)) &&
           !token_is_one_of(second, on_macros, COUNT_OF(on_macros));
}

static bool parse_unknown_branch(Outline *outline, Item *item, Bytes rest)
{
    outline_refuse(outline, LANGUAGE_BOTH, "a file uses #elifdef or #elifndef");
    return false;
}

static const struct {
    const char *name;
    ItemKind kind;
    bool (*parse)(Outline *outline, Item *item, Bytes rest);
} directives[] = {
    {"define", ITEM_DEFINE, parse_define},
    {"if", ITEM_IF, parse_if},
    {"endif", ITEM_ENDIF, parse_nothing},
    {"else", ITEM_ELSE, parse_nothing},
    {"ifdef", ITEM_IFDEF, parse_lone_name},
    {"ifndef", ITEM_IFNDEF, parse_lone_name},
    {"elif", ITEM_ELIF, NULL},
    {"include", ITEM_INCLUDE, parse_include},
    {"undef", ITEM_UNDEF, parse_lone_name},
    {"pragma", ITEM_OTHER, parse_pragma},
    {"version", ITEM_VERSION, NULL},
    {"extension", ITEM_OTHER, NULL},
    {"line", ITEM_LINE, NULL},
    {"error", ITEM_OTHER, NULL},
    {"warning", ITEM_OTHER, NULL},
    {"elifdef", ITEM_UNSUPPORTED, parse_unknown_branch},
    {"elifndef", ITEM_UNSUPPORTED, parse_unknown_branch},
};

void directive_parse(Outline *outline, Item *item, const Piece *piece)
{
    Bytes rest = piece->text;
    Token name = token_take(&rest);

    item->kind = name.kind == TOKEN_END ? ITEM_OTHER : ITEM_UNSUPPORTED;
    set_operand(outline, item, rest);
    /* While it skips, glslang takes `# # if` for a directive. */
    if (name.kind == TOKEN_MARK)
        outline_refuse(outline, LANGUAGE_GLSL, "a directive has no name");
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (!token_is(name, directives[i].name))
            continue;
        item->kind = directives[i].kind;
        if (directives[i].parse && !directives[i].parse(outline, item, rest)) {
            item->flags |= ITEM_MALFORMED;
            item->kind = item->kind < ITEM_IF ? ITEM_UNSUPPORTED : item->kind;
        }
        break;
    }
    /* Messages and file names are read with neither escapes nor comments. */
    if (item->kind != ITEM_DEFINE && item->kind < ITEM_IF &&
        ((item->flags & ITEM_LONG_COMMENT) || bytes_contain(rest, "\\\"")))
        outline_refuse(outline, LANGUAGE_BOTH, "it is unclear where a directive ends");
}
