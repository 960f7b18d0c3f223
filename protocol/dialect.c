#include "protocol/dialect.h"

#include <ctype.h>
#include <string.h>

/* Skips blanks and comments. */
static Bytes skip_space(Bytes text)
{
    for (;;) {
        const char *end = bytes_start_with(text, "//") ? "\n" : "*/";
        if (text.size && isspace((unsigned char)text.data[0])) {
            text = bytes_skip(text, 1);
        } else if (bytes_start_with(text, "//") || bytes_start_with(text, "/*")) {
            const char *found = memmem(text.data + 2, text.size - 2, end, strlen(end));
            text = bytes_skip(text, found ? (size_t)(found - text.data) + strlen(end) : text.size);
        } else {
            return text;
        }
    }
}

static void add_version_line(Bytes source, Request *dialect)
{
    static const char *const profiles[] = {"es", "compatibility"};
    Bytes text = skip_space(bytes_without_bom(source));
    const char *profile = "";

    if (!bytes_start_with(text, "#"))
        return;
    text = skip_space(bytes_skip(text, 1));
    if (!bytes_start_with(text, "version"))
        return;
    text = skip_space(bytes_skip(text, strlen("version")));
    for (size_t i = 0; i < 3; i++)
        if (i >= text.size || !isdigit((unsigned char)text.data[i]))
            return;
    for (size_t i = 0; i < COUNT_OF(profiles); i++)
        if (bytes_start_with(skip_space(bytes_skip(text, 3)), profiles[i]))
            profile = profiles[i];

    char *line = string_format("%.3s %s", text.data, profile);
    request_add_option(dialect, "version-line", line);
    free(line);
}

void dialect_of(const Request *request, Bytes source, Request *dialect)
{
    static const char *const glsl_options[] = {"target-env", "target-spv", "std", "language"};
    enum {
        LONGEST_VALUE = 64
    };

    *dialect = (Request){.from = request->from, .to = request->to, .path = string_copy("warm-up")};
    if (request->toolchain && strlen(request->toolchain) <= LONGEST_VALUE)
        dialect->toolchain = string_copy(request->toolchain);
    if (request->from != FORMAT_GLSL)
        return;
    add_version_line(source, dialect);
    for (size_t i = 0; i < COUNT_OF(glsl_options); i++) {
        const char *value = request_option(request, glsl_options[i]);
        if (value && strlen(value) <= LONGEST_VALUE)
            request_add_option(dialect, glsl_options[i], value);
    }
    /* Without a forced stage, glslang builds its tables while shaderc looks for the stage. */
    if (request_option(request, "stage"))
        request_add_option(dialect, "stage", "fragment");
}
