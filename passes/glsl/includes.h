/* Answers shaderc's #include requests as glslc would, from the client's files, within the limits
 * on depth and count that glslang lacks. */
#pragma once

#include "passes/glsl/toolchain.h"

/* Starts as {.context = context}, and outlives the compile. */
typedef struct {
    const PassContext *context;
    const char *open_paths[LIMIT_INCLUDE_DEPTH];
    size_t total;
} Includes;

void includes_attach(Includes *includes, const Shaderc *shaderc, shaderc_compile_options_t options);
