/* glslc's resource limits: -flimit, -flimit-file and --show-limits. */
#include <limits.h>
#include <string.h>

#include "client/cli/glslc.h"
#include "protocol/glsl_names.h"

static const struct {
    const char *name;
    int default_value;
} known_limits[] = {
#define LIMIT(name, word, usual) {name, usual},
    GLSL_LIMITS(LIMIT)
#undef LIMIT
};

/* glslang's own configuration files hold these too; glslc passes over them. */
static const char *const skipped_settings[] = {
    "nonInductiveForLoops",
    "whileLoops",
    "doWhileLoops",
    "generalUniformIndexing",
    "generalAttributeMatrixVectorIndexing",
    "generalVaryingIndexing",
    "generalSamplerIndexing",
    "generalVariableIndexing",
    "generalConstantMatrixVectorIndexing",
};

static bool is_limit(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(known_limits); i++) {
        if (strcmp(known_limits[i].name, name) == 0)
            return true;
    }
    return false;
}

static bool is_skipped(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(skipped_settings); i++) {
        if (strcmp(skipped_settings[i], name) == 0)
            return true;
    }
    return false;
}

static bool read_limit(const char *flag, const char *name, const char *text, StringList *limits,
                       Report *report)
{
    char *end;
    long long value;

    if (!is_limit(name) && !is_skipped(name))
        return glslc_error(report, "%s error: invalid resource limit: %s", flag, name);
    if (!text)
        return glslc_error(report, "%s error: missing value after limit: %s", flag, name);
    value = strtoll(text, &end, 10);
    if (*end || value < INT_MIN || value > INT_MAX)
        return glslc_error(report, "%s error: invalid integer: %s", flag, text);
    if (is_limit(name))
        string_list_adopt(limits, string_format("%s %lld", name, value));
    return true;
}

bool glslc_read_limits(const char *flag, Bytes text, StringList *limits, Report *report)
{
    static const char blanks[] = " \t\r\n\v\f";
    char *words, *rest;
    bool ok = true;

    if (memchr(text.data, '\0', text.size))
        return glslc_error(report, "%s error: the file is not UTF-8 text", flag);
    words = bytes_to_string(bytes_without_bom(text));
    for (const char *name = strtok_r(words, blanks, &rest); ok && name;
         name = strtok_r(NULL, blanks, &rest))
        ok = read_limit(flag, name, strtok_r(NULL, blanks, &rest), limits, report);
    free(words);
    return ok;
}

void glslc_show_limits(Buffer *out)
{
    for (size_t i = 0; i < COUNT_OF(known_limits); i++)
        buffer_printf(out, "%s %d\n", known_limits[i].name, known_limits[i].default_value);
}
