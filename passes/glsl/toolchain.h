/* The shaderc libraries of this process: the one linked in, and any that the user names. They are
 * loaded once, before any fork, and never unloaded. */
#pragma once

#include <shaderc/shaderc.h>

#include "passes/pass.h"

#define SHADERC_FUNCTIONS(X)                                                                       \
    X(compiler_initialize)                                                                         \
    X(compile_into_spv)                                                                            \
    X(compile_into_spv_assembly)                                                                   \
    X(compile_into_preprocessed_text)                                                              \
    X(assemble_into_spv)                                                                           \
    X(parse_version_profile)                                                                       \
    X(result_release)                                                                              \
    X(result_get_bytes)                                                                            \
    X(result_get_length)                                                                           \
    X(result_get_compilation_status)                                                               \
    X(result_get_error_message)                                                                    \
    X(result_get_num_errors)                                                                       \
    X(result_get_num_warnings)                                                                     \
    X(compile_options_initialize)                                                                  \
    X(compile_options_release)                                                                     \
    X(compile_options_add_macro_definition)                                                        \
    X(compile_options_set_auto_bind_uniforms)                                                      \
    X(compile_options_set_auto_combined_image_sampler)                                             \
    X(compile_options_set_auto_map_locations)                                                      \
    X(compile_options_set_binding_base)                                                            \
    X(compile_options_set_binding_base_for_stage)                                                  \
    X(compile_options_set_forced_version_profile)                                                  \
    X(compile_options_set_generate_debug_info)                                                     \
    X(compile_options_set_hlsl_16bit_types)                                                        \
    X(compile_options_set_hlsl_functionality1)                                                     \
    X(compile_options_set_hlsl_io_mapping)                                                         \
    X(compile_options_set_hlsl_offsets)                                                            \
    X(compile_options_set_hlsl_register_set_and_binding)                                           \
    X(compile_options_set_hlsl_register_set_and_binding_for_stage)                                 \
    X(compile_options_set_include_callbacks)                                                       \
    X(compile_options_set_invert_y)                                                                \
    X(compile_options_set_limit)                                                                   \
    X(compile_options_set_nan_clamp)                                                               \
    X(compile_options_set_optimization_level)                                                      \
    X(compile_options_set_source_language)                                                         \
    X(compile_options_set_suppress_warnings)                                                       \
    X(compile_options_set_target_env)                                                              \
    X(compile_options_set_target_spirv)                                                            \
    X(compile_options_set_warnings_as_errors)

typedef struct {
#define SHADERC_MEMBER(function) typeof(shaderc_##function) *(function);
    SHADERC_FUNCTIONS(SHADERC_MEMBER)
#undef SHADERC_MEMBER
    /* NULL in releases that lack them, as the one linked in does. */
    void (*set_preserve_bindings)(shaderc_compile_options_t, bool);
    void (*set_max_id_bound)(shaderc_compile_options_t, uint32_t);

    shaderc_compiler_t compiler; /* never released, as that would drop glslang's tables */
    char *name;                  /* NULL for the default */
    char *path;                  /* NULL for the one linked in */
    char *problem;               /* why it cannot be used, or NULL */
} Shaderc;

/* As dxc_toolchain_load. The default is the spec's, else the Vulkan SDK's, else the one linked in.
 */
const char *shaderc_toolchain_load(const ToolchainSpec *spec, StringList *watched);

/* The library of that name, or else the default. */
const Shaderc *shaderc_toolchain(const char *name);

char *shaderc_toolchain_version(void);
