/* glslang computes in 32 bits and DXC in 64. They agree while every step fits in 32, and any other
 * expression is left to the compiler. */
#include "daemon/scan/condition.h"

#include "daemon/scan/tokens.h"

enum {
    DEEPEST_EXPANSION = 16,
    DEEPEST_OPERAND = 64,
    MOST_TOKENS = 2000,
};

/* The value of `defined` for a macro that may or may not be. */
static const int64_t unknown = INT64_MIN;

typedef enum {
    OR,
    AND,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    EQUAL,
    UNEQUAL,
    LESS,
    GREATER,
    AT_MOST,
    AT_LEAST,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    OPERATOR_COUNT,
} Operator;

static const struct {
    const char *text;
    int precedence;
} operators[OPERATOR_COUNT] = {
    [OR] = {"||", 1},          [AND] = {"&&", 2},      [BIT_OR] = {"|", 3},
    [BIT_XOR] = {"^", 4},      [BIT_AND] = {"&", 5},   [EQUAL] = {"==", 6},
    [UNEQUAL] = {"!=", 6},     [LESS] = {"<", 7},      [GREATER] = {">", 7},
    [AT_MOST] = {"<=", 7},     [AT_LEAST] = {">=", 7}, [SHIFT_LEFT] = {"<<", 8},
    [SHIFT_RIGHT] = {">>", 8}, [ADD] = {"+", 9},       [SUBTRACT] = {"-", 9},
    [MULTIPLY] = {"*", 10},    [DIVIDE] = {"/", 10},   [REMAINDER] = {"%", 10},
};

typedef struct {
    Macros *macros;
    bool may_be_es;
    Bytes inputs[DEEPEST_EXPANSION]; /* the condition, then each macro that is being expanded */
    size_t input;
    Token token; /* if a name, it is `defined` or no macro */
    unsigned token_count, depth;
    bool failed;
} Parser;

static int64_t fail(Parser *parser)
{
    parser->failed = true;
    parser->token = (Token){.kind = TOKEN_END};
    return 0;
}

static Token take_unexpanded(Parser *parser)
{
    for (;; parser->input--) {
        Token token = token_take(&parser->inputs[parser->input]);
        parser->macros->work += 1 + token.text.size;
        if (token.kind != TOKEN_END || !parser->input)
            return token;
    }
}

/* A macro that names itself runs into the limit on depth. */
static void advance(Parser *parser)
{
    while (!parser->failed && ++parser->token_count < MOST_TOKENS) {
        parser->token = take_unexpanded(parser);
        if (parser->token.kind != TOKEN_NAME || token_is(parser->token, "defined"))
            return;
        Name name = name_of(parser->token.text);
        if (macros_reserve(parser->macros, name))
            break;
        Knowledge known = macros_look_up(parser->macros, name);
        if (known.state == MACRO_UNDEFINED)
            return;
        if (known.state != MACRO_KNOWN || !known.definition->operand.size ||
            (known.definition->flags & ITEM_HAS_PARAMETERS) ||
            parser->input + 1 == DEEPEST_EXPANSION)
            break;
        parser->inputs[++parser->input] = outline_operand(known.outline, known.definition);
    }
    fail(parser);
}

static int64_t is_defined(Macros *macros, Name name)
{
    MacroState state = macros_look_up(macros, name).state;

    return state == MACRO_UNKNOWN ? unknown : state != MACRO_UNDEFINED;
}

static int64_t parse_defined(Parser *parser)
{
    if (parser->input)
        return fail(parser);
    Token name = take_unexpanded(parser);
    if (token_is_mark(name, '(')) {
        name = take_unexpanded(parser);
        if (!token_is_mark(take_unexpanded(parser), ')'))
            return fail(parser);
    }
    if (name.kind != TOKEN_NAME)
        return fail(parser);
    advance(parser);
    return is_defined(parser->macros, name_of(name.text));
}

static int64_t checked(Parser *parser, int64_t value)
{
    return value > INT32_MIN && value <= INT32_MAX ? value : fail(parser);
}

static int64_t apply_logic(Operator which, int64_t left, int64_t right)
{
    bool deciding = which == OR;

    if ((left != unknown && (left != 0) == deciding) ||
        (right != unknown && (right != 0) == deciding))
        return deciding;
    return left == unknown || right == unknown ? unknown : !deciding;
}

static int64_t apply(Parser *parser, Operator which, int64_t left, int64_t right)
{
    if (which == OR || which == AND)
        return apply_logic(which, left, right);
    bool shifts = which == SHIFT_LEFT || which == SHIFT_RIGHT;
    if (left == unknown || right == unknown || (shifts && (left < 0 || right < 0 || right > 30)))
        return fail(parser);
    switch (which) {
    case BIT_OR:
        return left | right;
    case BIT_XOR:
        return left ^ right;
    case BIT_AND:
        return left & right;
    case EQUAL:
        return left == right;
    case UNEQUAL:
        return left != right;
    case LESS:
        return left < right;
    case GREATER:
        return left > right;
    case AT_MOST:
        return left <= right;
    case AT_LEAST:
        return left >= right;
    case SHIFT_LEFT:
        return left << right;
    case SHIFT_RIGHT:
        return left >> right;
    case ADD:
        return left + right;
    case SUBTRACT:
        return left - right;
    case MULTIPLY:
        return left * right;
    case DIVIDE:
        return right ? left / right : fail(parser);
    default:
        return right ? left % right : fail(parser);
    }
}

static int64_t apply_prefix(Parser *parser, char mark, int64_t value)
{
    if (value == unknown)
        return mark == '!' ? unknown : fail(parser);
    return checked(parser, mark == '!'   ? !value
                           : mark == '~' ? ~value
                           : mark == '-' ? -value
                                         : value);
}

static int64_t parse_expression(Parser *parser, int least_precedence, bool is_needed);

static int64_t parse_operand(Parser *parser, bool is_needed)
{
    static const char *const prefixes[] = {"!", "-", "+", "~"};
    Token token = parser->token;
    uint32_t number;

    if (token_is(token, "defined"))
        return parse_defined(parser);
    advance(parser);
    if (token.kind == TOKEN_NUMBER && number_read(token.text, &number))
        return checked(parser, number);
    if (token.kind == TOKEN_NAME && !(parser->may_be_es && is_needed))
        return parser->macros->language == LANGUAGE_HLSL && token_is(token, "true");
    if (token.kind == TOKEN_MARK && token_is_one_of(token, prefixes, COUNT_OF(prefixes)))
        return apply_prefix(parser, token.text.data[0],
                            parse_expression(parser, INT32_MAX, is_needed));
    if (!token_is_mark(token, '('))
        return fail(parser);
    int64_t value = parse_expression(parser, 0, is_needed);
    if (!token_is_mark(parser->token, ')'))
        return fail(parser);
    advance(parser);
    return value;
}

static int64_t parse_expression(Parser *parser, int least_precedence, bool is_needed)
{
    if (parser->depth == DEEPEST_OPERAND)
        return fail(parser);
    parser->depth++;
    int64_t left = parse_operand(parser, is_needed);
    while (parser->token.kind == TOKEN_MARK) {
        Operator found = OR;
        while (found < OPERATOR_COUNT && !token_is(parser->token, operators[found].text))
            found++;
        if (found == OPERATOR_COUNT || operators[found].precedence < least_precedence)
            break;
        /* To glslang, only 1 cuts || short. */
        bool is_cut_short = (found == OR && left == 1) || (found == AND && left == 0);
        advance(parser);
        int64_t right =
            parse_expression(parser, operators[found].precedence + 1, is_needed && !is_cut_short);
        left = apply(parser, found, left, right);
        left = left == unknown ? left : checked(parser, left);
    }
    parser->depth--;
    return left;
}

Truth condition_evaluate(Macros *macros, const Outline *outline, const Item *item, bool may_be_es)
{
    int64_t value;

    if (item->kind == ITEM_IFDEF || item->kind == ITEM_IFNDEF) {
        value = is_defined(macros, outline->names.names[item->macro]);
    } else {
        Parser parser = {macros, may_be_es, .inputs = {outline_operand(outline, item)}};
        advance(&parser);
        value = parse_expression(&parser, 0, true);
        if (parser.failed || parser.token.kind != TOKEN_END)
            return TRUTH_UNKNOWN;
    }
    if (value == unknown)
        return TRUTH_UNKNOWN;
    return (value != 0) == (item->kind != ITEM_IFNDEF) ? TRUTH_TRUE : TRUTH_FALSE;
}
