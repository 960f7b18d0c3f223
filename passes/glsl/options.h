/* The options of the GLSL pass, and how they reach shaderc. */
#pragma once

#include "passes/glsl/toolchain.h"
#include "passes/spirv/libspirv.h"

extern const PassOption glsl_options[];

/* Applies the defines and all options but `optimize`. On a bad value, says so in `result`. */
bool glsl_options_apply(const Shaderc *shaderc, const Request *request,
                        shaderc_compile_options_t options, Result *result);

bool glsl_option_is(const Request *request, const char *name, const char *value);

/* The forced stage, or else the one that holds unless a #pragma shader_stage names another. */
shaderc_shader_kind glsl_shader_kind(const Request *request, bool may_have_pragma);

/* The environment that shaderc would give its optimizer. */
spv_target_env glsl_optimizer_environment(const Request *request);
