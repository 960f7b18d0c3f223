/* The first pass over a file: drops comments, joins continued lines, squeezes white space, and cuts
 * the rest into directives and runs of text. It refuses what the compilers would cut otherwise. */
#include <string.h>

#include "daemon/scan/outline.h"
#include "daemon/scan/tokens.h"

enum {
    GLSLANG_LONGEST_STRING = 1000
};

typedef struct {
    Outline *outline;
    PieceHandler *handle;
    void *context;
    const char *at, *end;
    char *out;

    char *piece_start;
    const char *directive; /* its #, or NULL in text */
    unsigned flags;
    Buffer splices;

    bool line_has_tokens, after_space, after_comment;
} Splitter;

static void refuse(Splitter *splitter, const char *reason)
{
    outline_refuse(splitter->outline, LANGUAGE_BOTH, reason);
    splitter->at = splitter->end;
}

static char peek(const Splitter *splitter, const char *at, size_t ahead)
{
    return (size_t)(splitter->end - at) > ahead ? at[ahead] : '\0';
}

static size_t newline_size(const Splitter *splitter, const char *at)
{
    if (peek(splitter, at, 0) == '\n')
        return 1;
    return peek(splitter, at, 0) == '\r' && peek(splitter, at, 1) == '\n' ? 2 : 0;
}

/* Whether nothing but white space follows on the line, so that one compiler may join the next. */
static bool ends_line(const Splitter *splitter, const char *backslash)
{
    const char *at = backslash + 1;

    while (at < splitter->end && (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\v'))
        at++;
    return at == splitter->end || *at == '\n' || *at == '\r';
}

static const char *find(const char *from, const char *to, char wanted)
{
    return memchr(from, wanted, (size_t)(to - from));
}

static bool holds(const char *from, const char *to, const char *text)
{
    for (const char *at = from; (at = find(at, to, text[0])); at++) {
        if (bytes_start_with((Bytes){at, (size_t)(to - at)}, text))
            return true;
    }
    return false;
}

static const char *line_end(const Splitter *splitter)
{
    const char *newline = find(splitter->at, splitter->end, '\n');

    if (!newline)
        return splitter->end;
    return newline[-1] == '\r' ? newline - 1 : newline;
}

static void end_piece(Splitter *splitter)
{
    const char *directive = splitter->directive;
    Piece piece = {
        .is_directive = directive != NULL,
        .flags = splitter->flags,
        .text = {splitter->piece_start, (size_t)(splitter->out - splitter->piece_start)},
        .written = {directive, directive ? (size_t)(splitter->at - directive) : 0},
        .splices = buffer_bytes(&splitter->splices),
    };

    if (directive || piece.text.size || (piece.flags & (ITEM_ODD_IN_HLSL | ITEM_CONTINUED)))
        splitter->handle(splitter->context, &piece);
    splitter->piece_start = splitter->out;
    splitter->directive = NULL;
    splitter->flags = 0;
    splitter->splices.size = 0;
}

static void end_line(Splitter *splitter, size_t newline)
{
    if (splitter->directive) {
        splitter->flags |= newline ? 0 : ITEM_UNENDED;
        end_piece(splitter);
    } else if (splitter->line_has_tokens) {
        *splitter->out++ = '\n';
    }
    splitter->at += newline;
    splitter->line_has_tokens = splitter->after_space = splitter->after_comment = false;
}

static void begin_token(Splitter *splitter)
{
    if (splitter->after_space)
        *splitter->out++ = ' ';
    if (splitter->after_comment)
        splitter->flags |= ITEM_INNER_COMMENT;
    splitter->line_has_tokens = true;
    splitter->after_space = splitter->after_comment = false;
}

/* Steps over one line continuation, if there is one. */
static bool take_splice(Splitter *splitter)
{
    if (peek(splitter, splitter->at, 0) != '\\' || !ends_line(splitter, splitter->at))
        return false;
    size_t newline = newline_size(splitter, splitter->at + 1);
    splitter->at += 1 + newline;
    if (!newline || splitter->at == splitter->end) {
        refuse(splitter, "a backslash is followed by spaces or by the end of a file");
        return false;
    }
    splitter->flags |= ITEM_CONTINUED;
    buffer_append_u32(&splitter->splices, (uint32_t)(splitter->out - splitter->piece_start));
    return true;
}

static void take_backslash(Splitter *splitter)
{
    bool after_slash =
        splitter->out > splitter->piece_start && splitter->out[-1] == '/' && !splitter->after_space;

    if (!take_splice(splitter))
        refuse(splitter, "a backslash stands outside any string or comment");
    else if (after_slash && strchr("/*", *splitter->at))
        refuse(splitter, "a line continuation splits the start of a comment");
}

static void check_comment(Splitter *splitter, const char *end, bool is_block)
{
    if (holds(splitter->at, end, "?\?/"))
        outline_refuse(splitter->outline, LANGUAGE_HLSL, "a comment holds a trigraph");
    for (const char *at = splitter->at; (at = find(at, end, '\\')); at++) {
        if (!ends_line(splitter, at))
            continue;
        splitter->flags |= ITEM_CONTINUED;
        if (!is_block || at[-1] == '*') {
            refuse(splitter, "a backslash may move the end of a comment");
            return;
        }
    }
    splitter->at = end;
    splitter->after_space = splitter->after_comment = true;
}

static void take_line_comment(Splitter *splitter)
{
    const char *end = line_end(splitter);

    if (find(splitter->at, end, '\r'))
        refuse(splitter, "a line ends in a lone carriage return");
    else
        check_comment(splitter, end, false);
}

static void take_block_comment(Splitter *splitter)
{
    const char *inside = splitter->at + 2;

    for (const char *at = inside; (at = find(at, splitter->end, '/')); at++) {
        if (at > inside && at[-1] == '*') {
            if (splitter->directive && (find(inside, at, '\n') || find(inside, at, '\r')))
                splitter->flags |= ITEM_LONG_COMMENT;
            check_comment(splitter, at + 1, true);
            return;
        }
        if (peek(splitter, at, 1) == '*')
            splitter->flags |= ITEM_ODD_IN_HLSL;
    }
    refuse(splitter, "a comment is not closed");
}

static void take_string(Splitter *splitter)
{
    const char *start = splitter->out;
    bool escaped = false;

    *splitter->out++ = *splitter->at++;
    for (;;) {
        while (take_splice(splitter)) {
        }
        char c = peek(splitter, splitter->at, 0);
        if (c == '\0' || c == '\n' || c == '\r') {
            refuse(splitter, "a string is not closed");
            return;
        }
        *splitter->out++ = *splitter->at++;
        if (c == '"' && !escaped)
            break;
        /* glslang can paste such a string into a name that is written nowhere. */
        if (escaped && (c == 'x' || is_digit(c)))
            outline_refuse(splitter->outline, LANGUAGE_GLSL, "a string has a numeric escape");
        escaped = c == '\\' && !escaped;
        if (c == '\\' || c == '?' || (c & 0x80))
            splitter->flags |= ITEM_ODD_IN_GLSL | ITEM_ODD_IN_HLSL;
    }
    if (splitter->out - start > GLSLANG_LONGEST_STRING)
        outline_refuse(splitter->outline, LANGUAGE_GLSL, "a string is too long");
}

/* To DXC an apostrophe opens a literal, and to glslang it is a mark. That makes no difference
 * while no comment or string could open inside the literal. */
static void take_apostrophe(Splitter *splitter)
{
    const char *at = splitter->at + 1;

    while (at < splitter->end && !strchr("'\"/\\\r\n", *at))
        at++;
    splitter->flags |= ITEM_ODD_IN_GLSL | ITEM_ODD_IN_HLSL;
    if (at < splitter->end && strchr("\"/\\", *at)) {
        refuse(splitter, "an apostrophe may hide a comment or a string");
        return;
    }
    at += peek(splitter, at, 0) == '\'';
    while (splitter->at < at)
        *splitter->out++ = *splitter->at++;
}

/* Printable, and the start of no comment, string, continuation or directive. */
static bool is_ordinary(char c)
{
    static const uint64_t special =
        1ULL << '"' | 1ULL << '#' | 1ULL << '$' | 1ULL << '\'' | 1ULL << '/' | ((1ULL << '!') - 1);
    unsigned char byte = (unsigned char)c;

    return byte < 64 ? !(special >> byte & 1) : byte < 127 && byte != '\\';
}

static void take_ordinary(Splitter *splitter)
{
    const char *at = splitter->at, *end = splitter->end;
    char *out = splitter->out;

    do
        *out++ = *at++;
    while (at < end && (is_ordinary(*at) || (*at == ' ' && at + 1 < end && is_ordinary(at[1]))));
    splitter->at = at;
    splitter->out = out;
}

static void take_next(Splitter *splitter)
{
    char c = *splitter->at, next = peek(splitter, splitter->at, 1);

    if (c == ' ' || c == '\t') {
        while (splitter->at < splitter->end && (*splitter->at == ' ' || *splitter->at == '\t'))
            splitter->at++;
        splitter->after_space = true;
    } else if (c == '\n' || (c == '\r' && next == '\n')) {
        end_line(splitter, c == '\n' ? 1 : 2);
    } else if (c == '/' && next == '/') {
        take_line_comment(splitter);
    } else if (c == '/' && next == '*') {
        take_block_comment(splitter);
    } else if (c == '\\') {
        take_backslash(splitter);
    } else if (c == '#' && !splitter->line_has_tokens) {
        end_piece(splitter);
        splitter->directive = splitter->at++;
        splitter->line_has_tokens = true;
        splitter->after_space = splitter->after_comment = false;
    } else if (c == '"' || c == '\'') {
        begin_token(splitter);
        (c == '"' ? take_string : take_apostrophe)(splitter);
    } else if (is_ordinary(c) || c == '/' || c == '#') {
        if (!splitter->line_has_tokens && c == next && (c == '<' || c == '>') &&
            peek(splitter, splitter->at, 2) == c)
            outline_refuse(splitter->outline, LANGUAGE_HLSL, "a file has a merge conflict marker");
        begin_token(splitter);
        take_ordinary(splitter);
    } else {
        refuse(splitter, "a control character, a $ or a non-ASCII one stands outside comments");
    }
}

void lines_split(Outline *outline, PieceHandler *handle, void *context)
{
    Bytes contents = bytes_without_bom(outline->contents);

    /* The text only shrinks, but for a newline added to its last line. */
    outline->text = memory_resize(NULL, contents.size + 1, 1);
    if (!contents.size)
        return;
    Splitter splitter = {
        .outline = outline,
        .handle = handle,
        .context = context,
        .at = contents.data,
        .end = contents.data + contents.size,
        .out = outline->text,
        .piece_start = outline->text,
    };
    if (find(splitter.at, splitter.end, '\0'))
        refuse(&splitter, "a file holds a NUL byte");
    while (splitter.at < splitter.end)
        take_next(&splitter);
    end_line(&splitter, 0);
    end_piece(&splitter);
    buffer_free(&splitter.splices);
}
