/* The inside of an Outline: a file as a list of items, each a directive or a run of text between
 * directives. One outline serves both languages, so it records what is odd to each. */
#pragma once

#include "daemon/scan/names.h"
#include "daemon/scan/scan.h"

typedef enum {
    LANGUAGE_GLSL = 1,
    LANGUAGE_HLSL = 2,
    LANGUAGE_BOTH = 3,
} Language;

typedef enum {
    ITEM_TEXT,
    ITEM_COMMENTS, /* no tokens; there only to carry flags */
    ITEM_DEFINE,
    ITEM_UNDEF,
    ITEM_INCLUDE,
    ITEM_ONCE,
    ITEM_VERSION,
    ITEM_LINE,
    ITEM_OTHER,       /* a directive that changes neither macros nor what is read */
    ITEM_UNSUPPORTED, /* malformed, or beyond us; harmless where it is skipped */
    ITEM_IF,
    ITEM_IFDEF,
    ITEM_IFNDEF,
    ITEM_ELIF,
    ITEM_ELSE,
    ITEM_ENDIF,
} ItemKind;

typedef enum {
    /* Merely lexing the item may give a diagnostic. */
    ITEM_ODD_IN_GLSL = LANGUAGE_GLSL,
    ITEM_ODD_IN_HLSL = LANGUAGE_HLSL,
    ITEM_CONTINUED = 1 << 2,     /* has a backslash at the end of a line */
    ITEM_INNER_COMMENT = 1 << 3, /* has a comment with a token after it */
    ITEM_LONG_COMMENT = 1 << 4,  /* has a comment of several lines */
    ITEM_UNENDED = 1 << 5,       /* a directive with no newline after it */
    ITEM_MALFORMED = 1 << 6,     /* a conditional that cannot be evaluated without an error */
    ITEM_UNBALANCED = 1 << 7,    /* in its parentheses */
    ITEM_HAS_PARAMETERS = 1 << 8,
    ITEM_VARIADIC = 1 << 9,
    ITEM_PASTES = 1 << 10,
    ITEM_EMPTY_BODY = 1 << 11, /* may hold `if (x);`, on which DXC warns by line and column */
    ITEM_STRINGIFIES = 1 << 12,
} ItemFlag;

typedef struct {
    uint32_t start, size;
} Span;

typedef struct {
    ItemKind kind;
    unsigned flags;
    /* In the outline's text: a macro's body, a condition, or a file's name with its quotes. */
    Span operand;
    Span mentions;  /* in the outline's list of that name */
    uint32_t macro; /* the number of the name that it defines, undefines or tests */
    uint32_t next;  /* of a conditional: the item that ends its branch */
    Digest digest;
} Item;

struct Outline {
    Bytes contents;
    /* The items' text: no comments, no continuations, no blank lines, and single spaces. */
    char *text;
    Item *items;
    uint32_t item_count;
    NameSet names;
    /* For each item, the numbers of all that could name a macro, or be pasted into a name. */
    uint32_t *mentions;
    uint32_t mention_count;
    uint32_t depth;                       /* of its conditionals */
    Bytes version;                        /* the first item as written, if that is a #version */
    const char *obstacles[LANGUAGE_BOTH]; /* by Language */
};

/* What the first pass hands to the second for each item. */
typedef struct {
    bool is_directive;
    unsigned flags;
    Bytes text;    /* a directive's lacks the # */
    Bytes written; /* of a directive, from its # to the end of its line */
    Bytes splices; /* where in `text` lines were joined */
} Piece;

static inline Bytes outline_operand(const Outline *outline, const Item *item)
{
    return (Bytes){outline->text + item->operand.start, item->operand.size};
}

/* Keeps the first reason for each language. */
void outline_refuse(Outline *outline, Language languages, const char *reason);

/* lines.c: fills outline->text from the contents, and hands over each piece in turn. */
typedef void PieceHandler(void *context, const Piece *piece);
void lines_split(Outline *outline, PieceHandler *handle, void *context);

/* directive.c: sets the item's kind, operand and macro, and the flags that need its grammar. */
void directive_parse(Outline *outline, Item *item, const Piece *piece);

/* empty_body.c: whether an if, for, while or switch in `text` may have `;` for its body. */
bool may_have_empty_body(Bytes text, bool is_macro);
