#include "passes/glsl/optimize.h"

#include <spirv/unified1/spirv.h>

#include "passes/glsl/options.h"
#include "passes/spirv/module.h"
#include "passes/spirv/optimizer.h"
#include "passes/spirv/tools.h"

/* The optimizer's time goes by the code's size after inlining. Below both of these, a second job
 * would add more to a build with nothing to share than it could save another. */
enum {
    FEWEST_CALLS_TO_PAUSE = 32,
    SMALLEST_MODULE_TO_PAUSE = 128 * 1024
};

static bool is_valid_enough(Bytes module, spv_target_env environment, Buffer *messages)
{
    spv_validator_options rules = spvValidatorOptionsCreate();
    Buffer aligned = {};

    spvValidatorOptionsSetSkipBlockLayout(rules, true);
    spvValidatorOptionsSetRelaxLogicalPointer(rules, true);
    spvValidatorOptionsSetBeforeHlslLegalization(rules, true);
    buffer_append_bytes(&aligned, module);

    char *flaw = tools_find_flaw((const uint32_t *)(const void *)aligned.data,
                                 module.size / sizeof(uint32_t), environment, rules);
    bool is_valid = !flaw;
    if (flaw)
        buffer_printf(messages, "%s\n", flaw);
    free(flaw);
    buffer_free(&aligned);
    spvValidatorOptionsDestroy(rules);
    return is_valid;
}

bool glsl_optimize(const PassContext *context, Bytes module, Result *result)
{
    const Request *request = context->request;
    StringList flags = {};
    OptimizerSettings settings = {glsl_optimizer_environment(request), &flags,
                                  spvOptimizerOptionsCreate()};
    Buffer optimized = {}, messages = {};

    if (!request_flag(request, "debug"))
        string_list_add(&flags, "--strip-debug");
    string_list_add(&flags, glsl_option_is(request, "optimize", "size") ? "-Os" : "-O");
    spvOptimizerOptionsSetRunValidator(settings.options, false);
    if (is_valid_enough(module, settings.environment, &messages) &&
        optimizer_run(&settings, module, &optimized, &messages) == OPTIMIZER_DONE) {
        result_set_output(result, OUTPUT_OBJECT, buffer_bytes(&optimized));
    } else {
        result->status = STATUS_COMPILE_ERROR;
        buffer_printf(&result->diagnostics,
                      "shaderc: internal error: compilation succeeded but failed to optimize: %s\n",
                      buffer_string(&messages));
    }
    spvOptimizerOptionsDestroy(settings.options);
    string_list_free(&flags);
    buffer_free(&optimized);
    buffer_free(&messages);
    return result->status == STATUS_OK;
}

static size_t count_calls(Bytes module)
{
    size_t calls = 0;
    uint32_t word;

    for (size_t at = SPIRV_HEADER_WORDS;
         bytes_read_u32(module, at * sizeof word, &word) && word >> SpvWordCountShift;
         at += word >> SpvWordCountShift)
        calls += (word & SpvOpCodeMask) == SpvOpFunctionCall;
    return calls;
}

bool glsl_optimize_or_pause(const PassContext *context, Result *result)
{
    Bytes module = buffer_bytes(&result_output(result, OUTPUT_OBJECT)->data);

    result->paused = context->may_pause && (module.size >= SMALLEST_MODULE_TO_PAUSE ||
                                            count_calls(module) >= FEWEST_CALLS_TO_PAUSE);
    return result->paused || glsl_optimize(context, module, result);
}
