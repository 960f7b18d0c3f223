#include "passes/glsl/includes.h"

#include <string.h>

#include "protocol/include_search.h"

typedef struct {
    shaderc_include_result answer;
    char *path;
} Include;

/* Shows the shortest cycle that ends the stack, or else its last few files. */
static void describe_nesting(const Includes *includes, Buffer *text)
{
    const char *const *paths = includes->open_paths;
    size_t last = LIMIT_INCLUDE_DEPTH - 1, first = last - 1;

    while (first > 0 && strcmp(paths[first], paths[last]) != 0)
        first--;
    if (strcmp(paths[first], paths[last]) != 0)
        first = last - 2;
    for (size_t i = first; i <= last; i++)
        buffer_printf(text, "%s%s", i > first ? " -> " : "", paths[i]);
}

/* An error answer would let glslang go on to the next #include, which may never end. */
static void enforce_limits(Includes *includes, size_t depth)
{
    Result failure = {.sharing = SHARING_SAME_REQUEST};
    Buffer nesting = {};

    if (depth > LIMIT_INCLUDE_DEPTH) {
        describe_nesting(includes, &nesting);
        result_fail(&failure, STATUS_LIMIT, "#include depth passed the limit of %d: %s",
                    LIMIT_INCLUDE_DEPTH, buffer_string(&nesting));
    } else if (++includes->total > LIMIT_INCLUDES) {
        result_fail(&failure, STATUS_LIMIT, "more than the limit of %d #include directives",
                    LIMIT_INCLUDES);
    }
    if (failure.status)
        includes->context->abandon(includes->context->host, &failure);
    buffer_free(&nesting);
}

static shaderc_include_result *resolve(void *user_data, const char *name, int type,
                                       const char *includer, size_t depth)
{
    Includes *includes = user_data;
    const PassContext *context = includes->context;
    Include *include = memory_zeroed(1, sizeof *include);
    Bytes text = {};

    enforce_limits(includes, depth);
    for (size_t attempt = 0;; attempt++) {
        include->path =
            glsl_include_candidate(type == shaderc_include_type_relative ? includer : NULL, name,
                                   &context->request->include_dirs, attempt);
        if (!include->path || context->read_file(context->host, include->path, &text))
            break;
        free(include->path);
    }
    text = include->path ? bytes_without_bom(text)
                         : bytes_of_string("Cannot find or open include file.");
    Bytes path = bytes_of_string(include->path ? include->path : "");
    include->answer = (shaderc_include_result){path.data, path.size, text.data, text.size, include};
    if (depth > 0 && depth <= LIMIT_INCLUDE_DEPTH)
        includes->open_paths[depth - 1] = path.data;
    return &include->answer;
}

static void release(void *user_data, shaderc_include_result *answer)
{
    Include *include = answer->user_data;

    free(include->path);
    free(include);
}

void includes_attach(Includes *includes, const Shaderc *shaderc, shaderc_compile_options_t options)
{
    shaderc->compile_options_set_include_callbacks(options, resolve, release, includes);
}
