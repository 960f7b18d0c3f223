#include "client/cli/build/pattern.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "client/cli/build/text.h"
#include "support/file.h"
#include "support/nearest.h"

/* Keeps a value to one part of a path, and to characters that every file system takes. */
static void append_value(Buffer *name, const char *value)
{
    bool only_dots = !value[strspn(value, ".")];

    for (; *value; value++) {
        unsigned char letter = (unsigned char)*value;
        bool safe = isalnum(letter) || letter > 127 || (strchr("._+-", letter) && !only_dots);
        buffer_append(name, safe ? value : "_", 1);
    }
}

static void append_path(Buffer *name, const Naming *naming)
{
    buffer_append_string(name, path_below(naming->source));
}

static void append_directory(Buffer *name, const Naming *naming)
{
    char *directory = path_directory(path_below(naming->source));

    buffer_append_string(name, directory);
    free(directory);
}

static void append_file(Buffer *name, const Naming *naming)
{
    buffer_append_string(name, path_base_name(naming->source));
}

static void append_stem(Buffer *name, const Naming *naming)
{
    const char *file = path_base_name(naming->source);

    buffer_append(name, file, (size_t)path_stem_length(file));
}

static void append_entry(Buffer *name, const Naming *naming)
{
    append_value(name, naming->entry ? naming->entry : "main");
}

static void append_target(Buffer *name, const Naming *naming)
{
    buffer_append_string(name, naming->target);
}

static void append_extension(Buffer *name, const Naming *naming)
{
    buffer_append_string(name, manifest_extension(naming->target));
}

static void append_variant(Buffer *name, const Naming *naming)
{
    if (naming->one_of_several_entries) {
        buffer_append_string(name, ".");
        append_entry(name, naming);
    }
    for (size_t i = 0; !naming->all_permutations && i < naming->matrix->axis_count; i++) {
        const Axis *axis = &naming->matrix->axes[i];
        const char *value = axis_value(axis, naming->permutation);
        if (value) {
            buffer_printf(name, ".%s-", axis->name);
            append_value(name, value);
        }
    }
}

static void append_hash(Buffer *name, const Naming *naming)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < naming->matrix->axis_count; i++) {
        const Axis *axis = &naming->matrix->axes[i];
        const char *value = axis_value(axis, naming->permutation);
        hash += value ? text_hash(text_hash(0, axis->name), value) : 0;
    }
    buffer_printf(name, "%016" PRIx64, hash);
}

typedef struct {
    const char *name;
    void (*append)(Buffer *name, const Naming *naming);
} Placeholder;

static const Placeholder placeholders[] = {
    {"path", append_path},     {"dir", append_directory},   {"file", append_file},
    {"name", append_stem},     {"entry", append_entry},     {"target", append_target},
    {"ext", append_extension}, {"variant", append_variant}, {"hash", append_hash},
};

static const Placeholder *find_placeholder(Bytes name)
{
    for (size_t i = 0; i < COUNT_OF(placeholders); i++)
        if (bytes_equal(bytes_of_string(placeholders[i].name), name))
            return &placeholders[i];
    return NULL;
}

static Bytes name_in_braces(const char *opening)
{
    return (Bytes){opening + 1, strcspn(opening + 1, "}")};
}

static bool refuse_name(const Reading *reading, const YamlNode *pattern, const Matrix *matrix,
                        Bytes name)
{
    char *wanted = bytes_to_string(name);
    Nearest nearest = {.wanted = wanted};

    for (size_t i = 0; i < COUNT_OF(placeholders); i++)
        nearest_offer(&nearest, placeholders[i].name);
    for (size_t i = 0; i < matrix->axis_count; i++)
        nearest_offer(&nearest, matrix->axes[i].name);
    MANIFEST_FAIL(reading, pattern, "unknown placeholder {%s}; did you mean {%s}?", wanted,
                  nearest.best);
    free(wanted);
    return false;
}

bool pattern_check(const Reading *reading, const YamlNode *pattern, const Matrix *matrix)
{
    for (const char *at = strchr(pattern->text, '{'); at; at = strchr(at + 1, '{')) {
        Bytes name = name_in_braces(at);
        if (!name.data[name.size])
            return MANIFEST_FAIL(reading, pattern, "a '{' has no '}' after it");
        if (!find_placeholder(name) && !matrix_axis(matrix, name))
            return refuse_name(reading, pattern, matrix, name);
    }
    return *path_base_name(pattern->text) ||
           MANIFEST_FAIL(reading, pattern, "'%s' names a directory; add a file name such as %s",
                         pattern->text, "{file}{variant}.{ext}");
}

char *pattern_expand(const char *pattern, const Naming *naming)
{
    Buffer expanded = {};

    for (const char *at; (at = strchr(pattern, '{'));) {
        Bytes name = name_in_braces(at);
        const Placeholder *placeholder = find_placeholder(name);
        buffer_append(&expanded, pattern, (size_t)(at - pattern));
        if (placeholder) {
            placeholder->append(&expanded, naming);
        } else {
            const char *value = axis_value(matrix_axis(naming->matrix, name), naming->permutation);
            append_value(&expanded, value ? value : "undefined");
        }
        pattern = name.data + name.size + 1;
    }
    buffer_append_string(&expanded, pattern);
    return buffer_take_string(&expanded);
}
