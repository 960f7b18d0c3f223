/* The second pass over a file: turns each piece into an item, with its digest and the names that it
 * mentions, and links the branches of conditionals. */
#include "daemon/scan/outline.h"

#include <string.h>

#include "daemon/scan/tokens.h"

enum {
    LARGEST_FILE = 8 << 20,
    MOST_ITEMS = 200000,
    MOST_NAMES = 500000,
    LONGEST_NAME = 255,
    LONGEST_ODD_NUMBER = 64,
    DEEPEST_CONDITIONAL = 64,
};

typedef struct {
    Outline *outline;
    uint32_t *last_mention; /* for each name, the item that last mentioned it, plus one */
    uint32_t known_names;
    uint32_t open[DEEPEST_CONDITIONAL]; /* the latest branch of each open conditional */
    uint32_t depth;
} Builder;

void outline_refuse(Outline *outline, Language languages, const char *reason)
{
    for (unsigned language = LANGUAGE_GLSL; language <= LANGUAGE_HLSL; language++) {
        if ((languages & language) && !outline->obstacles[language])
            outline->obstacles[language] = reason;
    }
}

static void mention(Builder *builder, Bytes spelling)
{
    Outline *outline = builder->outline;

    if (spelling.size > LONGEST_NAME || outline->names.count >= MOST_NAMES) {
        outline_refuse(outline, LANGUAGE_BOTH, "a file has too many names, or too long a name");
        return;
    }
    uint32_t name = name_set_add(&outline->names, name_of(spelling));
    while (builder->known_names <= name) {
        builder->last_mention =
            memory_extend(builder->last_mention, builder->known_names, sizeof(uint32_t));
        builder->last_mention[builder->known_names++] = 0;
    }
    if (builder->last_mention[name] == outline->item_count)
        return;
    builder->last_mention[name] = outline->item_count;
    outline->mentions = memory_extend(outline->mentions, outline->mention_count, sizeof(uint32_t));
    outline->mentions[outline->mention_count++] = name;
}

/* A compiler may end an odd number anywhere and read on as a name: `1.xxx`, `2D`, `16_t`. */
static void mention_parts(Builder *builder, Bytes number)
{
    for (size_t start = 0, end = 0; start < number.size; start = ++end) {
        while (end < number.size && is_name_part(number.data[end]))
            end++;
        for (size_t cut = start; cut < end; cut++) {
            mention(builder, (Bytes){number.data + start, cut + 1 - start});
            mention(builder, (Bytes){number.data + cut, end - cut});
        }
    }
}

static unsigned read_number(Builder *builder, Bytes number)
{
    if (number.size > LONGEST_ODD_NUMBER) {
        outline_refuse(builder->outline, LANGUAGE_BOTH, "a number is too long");
        return 0;
    }
    if (!number_is_plain(number)) {
        mention_parts(builder, number);
        return ITEM_ODD_IN_GLSL;
    }
    if (!memchr(number.data, '.', number.size))
        mention(builder, number);
    return 0;
}

static unsigned read_infinity(Builder *builder, Bytes rest)
{
    if (!bytes_start_with(rest, "#INF") || (rest.size > 4 && is_name_part(rest.data[4])))
        outline_refuse(builder->outline, LANGUAGE_GLSL, "a number runs into a #");
    return ITEM_ODD_IN_GLSL;
}

/* Collects the item's mentions, and returns the flags that its tokens call for. */
static unsigned read_tokens(Builder *builder, Bytes text)
{
    unsigned flags = 0;
    long parentheses = 0;

    for (Token token; (token = token_take(&text)).kind != TOKEN_END;) {
        if (token.kind == TOKEN_NAME) {
            mention(builder, token.text);
            flags |= token_takes_body(token) ? ITEM_EMPTY_BODY : 0;
            if (token.text.data[0] == '_' && token_is(token, "__VA_ARGS__"))
                flags |= ITEM_ODD_IN_HLSL;
        } else if (token.kind == TOKEN_NUMBER) {
            flags |= read_number(builder, token.text);
            /* glslang reads `1.#` as the start of `1.#INF`, and takes the next letters with it. */
            if (text.size && text.data[0] == '#' && token.text.data[token.text.size - 1] == '.')
                flags |= read_infinity(builder, text);
        } else if (token.kind == TOKEN_STRING) {
            if (token.text.size > 2 && token.text.size < LONGEST_NAME)
                mention(builder, (Bytes){token.text.data + 1, token.text.size - 2});
        } else if (token.text.size == 1) {
            parentheses += token_is_mark(token, '(') - token_is_mark(token, ')');
            flags |= parentheses < 0 ? ITEM_UNBALANCED : 0;
            flags |= token_is_mark(token, '#') ? ITEM_STRINGIFIES : 0;
        } else if (token.text.data[0] == '#') {
            flags |= ITEM_PASTES;
        } else if (token.text.data[0] == '?') {
            flags |= ITEM_ODD_IN_HLSL;
        }
    }
    /* Newer glslang refuses `a ## #b` where it is defined. */
    if ((flags & ITEM_PASTES) && (flags & ITEM_STRINGIFIES))
        flags |= ITEM_ODD_IN_GLSL;
    return flags | (parentheses ? ITEM_UNBALANCED : 0);
}

static void link_conditional(Builder *builder, const Item *item)
{
    Outline *outline = builder->outline;
    uint32_t number = outline->item_count - 1;

    /* Whether DXC looks at such a line depends on the branch that it comes from. */
    if (item->flags & ITEM_ODD_IN_HLSL)
        outline_refuse(outline, LANGUAGE_HLSL, "a conditional holds an odd comment or token");
    if (item->kind >= ITEM_ELIF) {
        Item *before = builder->depth ? &outline->items[builder->open[--builder->depth]] : NULL;
        if (!before || (before->kind == ITEM_ELSE && item->kind != ITEM_ENDIF)) {
            outline_refuse(outline, LANGUAGE_BOTH, "a file's conditionals do not match");
            return;
        }
        before->next = number;
    }
    if (item->kind == ITEM_ENDIF)
        return;
    if (builder->depth == DEEPEST_CONDITIONAL) {
        outline_refuse(outline, LANGUAGE_BOTH, "conditionals are nested too deeply");
        return;
    }
    builder->open[builder->depth++] = number;
    if (builder->depth > outline->depth)
        outline->depth = builder->depth;
}

static Digest digest_item(const Item *item, const Piece *piece)
{
    const unsigned unseen_in_text = ITEM_ODD_IN_HLSL | ITEM_CONTINUED | ITEM_UNENDED;
    Hasher hasher;

    hasher_start(&hasher);
    hasher_add_number(&hasher, item->flags & unseen_in_text);
    /* glslang first looks for the version with a cruder reader. */
    hasher_add(&hasher, item->kind == ITEM_VERSION ? piece->written : piece->text);
    hasher_add(&hasher, piece->splices);
    return hasher_finish(&hasher);
}

static void add_item(void *context, const Piece *piece)
{
    Builder *builder = context;
    Outline *outline = builder->outline;

    if (outline->item_count == MOST_ITEMS) {
        outline_refuse(outline, LANGUAGE_BOTH, "a file has too many directives");
        return;
    }
    outline->items = memory_extend(outline->items, outline->item_count, sizeof(Item));
    Item *item = &outline->items[outline->item_count++];
    *item = (Item){
        .kind = piece->text.size ? ITEM_TEXT : ITEM_COMMENTS,
        .flags = piece->flags,
        .mentions.start = outline->mention_count,
    };
    Bytes operands = piece->text;
    if (piece->is_directive) {
        directive_parse(outline, item, piece);
        /* What stands in place of a known name may itself be odd. */
        if (item->kind != ITEM_UNSUPPORTED)
            token_take(&operands);
    }
    item->flags |= read_tokens(builder, operands);
    item->mentions.size = outline->mention_count - item->mentions.start;
    if ((item->flags & ITEM_EMPTY_BODY) &&
        !may_have_empty_body(operands, item->kind == ITEM_DEFINE))
        item->flags &= ~(unsigned)ITEM_EMPTY_BODY;
    /* glslang wants a newline after these, even at the end of the source. */
    if ((item->flags & ITEM_UNENDED) && (item->kind == ITEM_UNDEF || item->kind == ITEM_INCLUDE))
        item->flags |= ITEM_ODD_IN_GLSL;
    if (item->kind == ITEM_VERSION && outline->item_count == 1)
        outline->version = piece->written;
    if (item->kind >= ITEM_IF)
        link_conditional(builder, item);
    item->digest = digest_item(item, piece);
}

/* DXC warns when a file is wrapped in `#ifndef A` and starts with `#define B`. */
static bool has_mismatched_guard(const Outline *outline)
{
    const Item *first = outline->items, *end = first + outline->item_count;

    first += first->kind == ITEM_COMMENTS;
    end -= end[-1].kind == ITEM_COMMENTS;
    if (end - first < 3 || (first->kind != ITEM_IFNDEF && first->kind != ITEM_IF) ||
        &outline->items[first->next] != end - 1)
        return false;
    const Item *define = first + 1 + (first[1].kind == ITEM_COMMENTS);
    if (define->kind != ITEM_DEFINE || define->operand.size)
        return false;
    if (first->kind == ITEM_IFNDEF)
        return first->macro != define->macro;
    Bytes condition = outline_operand(outline, first);
    return bytes_contain(condition, "!") && !bytes_contain(condition, "&&") &&
           !bytes_contain(condition, "||");
}

Outline *outline_new(Bytes contents)
{
    Outline *outline = memory_zeroed(1, sizeof *outline);
    Builder builder = {.outline = outline};

    outline->contents = contents;
    if (contents.size > LARGEST_FILE) {
        outline_refuse(outline, LANGUAGE_BOTH, "a file is larger than 8 MiB");
        return outline;
    }
    lines_split(outline, add_item, &builder);
    free(builder.last_mention);
    if (builder.depth)
        outline_refuse(outline, LANGUAGE_BOTH, "a file's conditionals do not match");
    if (outline->names.flooded)
        outline_refuse(outline, LANGUAGE_BOTH, "too many names have one hash");
    if (outline->item_count && !outline->obstacles[LANGUAGE_HLSL] && has_mismatched_guard(outline))
        outline_refuse(outline, LANGUAGE_HLSL, "an include guard defines another name");
    return outline;
}

size_t outline_memory(const Outline *outline)
{
    size_t per_slot = sizeof(uint32_t) + sizeof(Name) / 2;

    /* The arrays double as they grow, so up to half of each is spare. */
    return sizeof *outline + (outline->text ? outline->contents.size : 0) +
           2 * (outline->item_count * sizeof(Item) + outline->mention_count * sizeof(uint32_t)) +
           outline->names.slot_count * per_slot;
}

void outline_free(Outline *outline)
{
    if (!outline)
        return;
    free(outline->text);
    free(outline->items);
    free(outline->mentions);
    name_set_free(&outline->names);
    free(outline);
}
