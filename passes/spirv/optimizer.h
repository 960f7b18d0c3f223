/* Runs the SPIRV-Tools optimizer, which has no C call of its own in the versions that we support.
 * The buffers stay the caller's. */
#pragma once

#include "passes/spirv/libspirv.h"
#include "support/string_list.h"

typedef struct {
    spv_target_env environment;
    /* Passes in order, spelt as for spirv-opt. glslc -O is "--strip-debug" (unless -g), "-O". */
    const StringList *flags;
    spv_optimizer_options options;
} OptimizerSettings;

typedef enum {
    OPTIMIZER_DONE,
    OPTIMIZER_BAD_FLAG,
    OPTIMIZER_FAILED,
} OptimizerOutcome;

/* Appends the new module to `optimized`, and each message as a line to `messages`. A run that is
 * done may leave warnings there, which shaderc drops. `module` need not be aligned. */
OptimizerOutcome optimizer_run(const OptimizerSettings *settings, Bytes module, Buffer *optimized,
                               Buffer *messages);
