#include "client/cli/build/text.h"

#include <ctype.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/file.h"

/* The words of C and C++, and the names that a generated header itself needs. */
static const char reserved_words[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
    " constinit continue decltype default delete do double dynamic_cast else enum explicit export"
    " extern false float for friend goto if inline int long main mutable namespace new noexcept not"
    " not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires"
    " restrict return short signed sizeof static static_assert static_cast struct switch template"
    " this thread_local throw true try typedef typeid typename typeof union unsigned using virtual"
    " void volatile wchar_t while xor xor_eq NULL size_t uint8_t uint32_t ";

uint64_t text_hash(uint64_t hash, const char *text)
{
    return XXH3_64bits_withSeed(text ? text : "", text ? strlen(text) + 1 : 0, hash);
}

uint64_t text_hash_list(uint64_t hash, const StringList *list)
{
    for (size_t i = 0; i < list->count; i++)
        hash = text_hash(hash, list->items[i]);
    return text_hash(hash, NULL);
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void text_sort(StringList *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_strings);
}

void text_join(Buffer *joined, const StringList *list, const char *separator)
{
    for (size_t i = 0; i < list->count; i++) {
        buffer_append_string(joined, i ? separator : "");
        buffer_append_string(joined, list->items[i]);
    }
}

char *text_to_identifier(const char *text)
{
    Buffer name = {};

    if (!isalpha((unsigned char)text[0]) && text[0] != '_')
        buffer_append_string(&name, "shader_");
    for (; *text; text++)
        buffer_append(&name, isalnum((unsigned char)*text) ? text : "_", 1);

    char *word = string_format(" %s ", buffer_string(&name));
    if (strstr(reserved_words, word))
        buffer_append_string(&name, "_");
    free(word);
    return buffer_take_string(&name);
}

const char *path_below(const char *path)
{
    path += path_root_size(path);
    for (size_t dots = strspn(path, "."); dots <= 2 && path_is_separator(path[dots]);
         dots = strspn(path, "."))
        path += dots + 1;
    return path;
}

int path_stem_length(const char *path)
{
    const char *name = path_base_name(path), *dot = strrchr(name, '.');

    return (int)(dot && dot > name ? (size_t)(dot - path) : strlen(path));
}

size_t saturating_product(size_t left, size_t right)
{
    return right && left > SIZE_MAX / right ? SIZE_MAX : left * right;
}

/* `group` points at the opening brace. Returns 0 when no closing one follows. */
static size_t count_choices(const char *group)
{
    size_t count = 1;

    for (; *group && *group != '}'; group++)
        count += *group == ',';
    return *group ? count : 0;
}

size_t braces_count(const char *text)
{
    size_t count = 1;

    for (text = strchr(text, '{'); text; text = strchr(text + strcspn(text, "}"), '{'))
        count = saturating_product(count, count_choices(text));
    return count;
}

char *braces_expand(const char *text, size_t index)
{
    Buffer spelling = {};
    size_t stride = braces_count(text);

    for (const char *group; stride && (group = strchr(text, '{'));) {
        size_t choices = count_choices(group);
        if (!choices || stride < choices)
            break;
        stride /= choices;
        const char *choice = group + 1;
        for (size_t skipped = index / stride % choices; skipped; skipped--)
            choice += strcspn(choice, ",") + 1;
        buffer_append(&spelling, text, (size_t)(group - text));
        buffer_append(&spelling, choice, strcspn(choice, ",}"));
        text = choice + strcspn(choice, "}") + 1;
    }
    buffer_append_string(&spelling, text);
    return buffer_take_string(&spelling);
}
