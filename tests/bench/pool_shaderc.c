/* libshaderc for the pool. It knows the flags that decide a build's speed, and refuses others. */
#include <shaderc/shaderc.h>
#include <stdio.h>
#include <string.h>

#include "support/file.h"
#include "support/string_list.h"
#include "tests/bench/pool.h"

typedef struct {
    shaderc_include_result result;
    char *path;
    Buffer text;
} Include;

static shaderc_compiler_t compiler;

void pool_load_compiler(void)
{
    compiler = shaderc_compiler_initialize();
}

static shaderc_shader_kind find_stage(const char *name)
{
    static const struct {
        const char *extension, *long_name;
        shaderc_shader_kind kind;
    } stages[] = {
        {"vert", "vertex", shaderc_vertex_shader},
        {"frag", "fragment", shaderc_fragment_shader},
        {"comp", "compute", shaderc_compute_shader},
        {"geom", "geometry", shaderc_geometry_shader},
        {"tesc", "tesscontrol", shaderc_tess_control_shader},
        {"tese", "tesseval", shaderc_tess_evaluation_shader},
        {"task", "task", shaderc_task_shader},
        {"mesh", "mesh", shaderc_mesh_shader},
        {"rgen", "rgen", shaderc_raygen_shader},
        {"rahit", "rahit", shaderc_anyhit_shader},
        {"rchit", "rchit", shaderc_closesthit_shader},
        {"rmiss", "rmiss", shaderc_miss_shader},
        {"rint", "rint", shaderc_intersection_shader},
        {"rcall", "rcall", shaderc_callable_shader},
    };

    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        if (strcmp(stages[i].extension, name) == 0 || strcmp(stages[i].long_name, name) == 0)
            return stages[i].kind;
    }
    return shaderc_glsl_infer_from_source;
}

static bool try_include(Include *include, Bytes directory, const char *name)
{
    bool needs_slash = directory.size > 0 && directory.data[directory.size - 1] != '/';

    free(include->path);
    include->path = string_format("%.*s%s%s", (int)directory.size, directory.data,
                                  needs_slash ? "/" : "", name);
    return file_read(include->path, SIZE_MAX, &include->text) == 0;
}

static shaderc_include_result *open_include(void *context, const char *name, int type,
                                            const char *includer, size_t depth)
{
    const StringList *directories = context;
    Include *include = memory_zeroed(1, sizeof *include);
    Bytes beside = {includer, (size_t)(path_base_name(includer) - includer)};
    bool found = type == shaderc_include_type_relative && try_include(include, beside, name);

    for (size_t i = 0; !found && i < directories->count; i++)
        found = try_include(include, bytes_of_string(directories->items[i]), name);
    include->result =
        (shaderc_include_result){include->path, found ? strlen(include->path) : 0,
                                 buffer_string(&include->text), include->text.size, include};
    return &include->result;
}

static void close_include(void *context, shaderc_include_result *result)
{
    Include *include = result->user_data;

    free(include->path);
    buffer_free(&include->text);
    free(include);
}

/* The digit after the prefix, or -1. */
static int minor_version(const char *argument, const char *prefix)
{
    return string_starts_with(argument, prefix) ? argument[strlen(prefix)] - '0' : -1;
}

static void apply_flag(shaderc_compile_options_t options, const char *flag)
{
    int vulkan = minor_version(flag, "--target-env=vulkan1.");
    int spirv = minor_version(flag, "--target-spv=spv1.");

    if (string_starts_with(flag, "-D")) {
        size_t length = strcspn(flag + 2, "=");
        const char *value = flag + 2 + length + (flag[2 + length] == '=');

        shaderc_compile_options_add_macro_definition(options, flag + 2, length, value,
                                                     strlen(value));
    } else if (vulkan >= 0) {
        shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                               shaderc_env_version_vulkan_1_0 | (unsigned)vulkan
                                                                                    << 12);
    } else if (spirv >= 0) {
        shaderc_compile_options_set_target_spirv(options,
                                                 shaderc_spirv_version_1_0 | (unsigned)spirv << 8);
    } else if (strcmp(flag, "-O") == 0) {
        shaderc_compile_options_set_optimization_level(options,
                                                       shaderc_optimization_level_performance);
    } else if (strcmp(flag, "-Os") == 0) {
        shaderc_compile_options_set_optimization_level(options, shaderc_optimization_level_size);
    } else if (strcmp(flag, "-g") == 0) {
        shaderc_compile_options_set_generate_debug_info(options);
    } else {
        job_give_up("the pool does not know the flag %s", flag);
    }
}

void pool_compile(const Job *job, Bytes source)
{
    static const char stage_flag[] = "-fshader-stage=";
    const char *path = job->fields[FIELD_SOURCE];
    /* Forcing the stage, as an engine would, spares glslc's search for a #pragma. */
    shaderc_shader_kind stage = find_stage(path_extension(path));
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    StringList directories = {};

    for (char **flag = job->fields + FIELD_ARGUMENTS; *flag; flag++) {
        if (strcmp(*flag, "-I") == 0 && flag[1])
            string_list_add(&directories, *++flag);
        else if (string_starts_with(*flag, "-I"))
            string_list_add(&directories, *flag + 2);
        else if (string_starts_with(*flag, stage_flag))
            stage = find_stage(*flag + strlen(stage_flag));
        else
            apply_flag(options, *flag);
    }
    shaderc_compile_options_set_include_callbacks(options, open_include, close_include,
                                                  &directories);

    shaderc_compilation_result_t result =
        shaderc_compile_into_spv(compiler, source.data, source.size, stage, path, "main", options);
    if (shaderc_result_get_compilation_status(result) == shaderc_compilation_status_success)
        job_write_output(
            job, (Bytes){shaderc_result_get_bytes(result), shaderc_result_get_length(result)});
    fputs(shaderc_result_get_error_message(result), stderr);
    shaderc_result_release(result);
    shaderc_compile_options_release(options);
    string_list_free(&directories);
}
