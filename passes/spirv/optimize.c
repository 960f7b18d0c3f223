/* Runs the optimizer passes that the "spirv-opt" options name, in their order. */

#include <string.h>

#include "passes/spirv/module.h"
#include "passes/spirv/optimizer.h"
#include "passes/spirv/tools.h"

/* The flags of spirv-opt that set an option and name no pass. */
static const struct {
    const char *flag;
    void (*set)(spv_optimizer_options options, bool value);
    bool value;
} switches[] = {
    {"--preserve-bindings", spvOptimizerOptionsSetPreserveBindings, true},
    {"--preserve-spec-constants", spvOptimizerOptionsSetPreserveSpecConstants, true},
    {"--skip-validation", spvOptimizerOptionsSetRunValidator, false},
};

static bool set_switch(spv_optimizer_options settings, const char *flag)
{
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        if (strcmp(switches[i].flag, flag) == 0) {
            switches[i].set(settings, switches[i].value);
            return true;
        }
    }
    return false;
}

static bool sort_flags(const Request *request, spv_optimizer_options settings, StringList *passes,
                       Result *result)
{
    spv_validator_options rules = spvValidatorOptionsCreate();
    bool known = tools_relax_rules(request, rules, result);

    for (size_t i = 0; i < request->option_count; i++) {
        const char *flag = request->options[i].value;

        if (strcmp(request->options[i].name, "spirv-opt") == 0 && !set_switch(settings, flag) &&
            !tools_relax_rule(rules, flag))
            string_list_add(passes, flag);
    }
    if (string_list_has(passes, "--legalize-hlsl"))
        spvValidatorOptionsSetBeforeHlslLegalization(rules, true);
    spvOptimizerOptionsSetValidatorOptions(settings, rules);
    spvValidatorOptionsDestroy(rules);
    return known;
}

static bool run_passes(const PassContext *context, const OptimizerSettings *settings,
                       const SpirvModule *module, Result *result)
{
    Buffer optimized = {}, messages = {};
    OptimizerOutcome outcome =
        optimizer_run(settings, spirv_module_bytes(module), &optimized, &messages);
    const char *text = buffer_string(&messages);

    if (outcome == OPTIMIZER_BAD_FLAG) {
        result_fail(result, STATUS_BAD_REQUEST, "spirv-opt: %.*s", (int)strcspn(text, "\n"), text);
    } else if (outcome == OPTIMIZER_FAILED) {
        tools_fail(context, result, "the SPIR-V module cannot be optimized", text);
    } else {
        result_set_output(result, OUTPUT_OBJECT, buffer_bytes(&optimized));
        if (*text) {
            buffer_printf(&result->diagnostics, "%s: warning: %s", context->request->path, text);
            result->warning_count++;
        }
    }
    buffer_free(&optimized);
    buffer_free(&messages);
    return outcome == OPTIMIZER_DONE;
}

static bool optimize(const PassContext *context, Bytes input, Result *result)
{
    StringList passes = {};
    OptimizerSettings settings = {.flags = &passes, .options = spvOptimizerOptionsCreate()};
    SpirvModule module = {};
    bool done = tools_environment(context->request, &settings.environment, result) &&
                sort_flags(context->request, settings.options, &passes, result) &&
                spirv_module_read(input, &module, result) &&
                run_passes(context, &settings, &module, result);

    spirv_module_free(&module);
    spvOptimizerOptionsDestroy(settings.options);
    string_list_free(&passes);
    return done;
}

static const PassOption options[] = {
    {"spirv-opt", OPTION_LIST, NULL,
     "A flag of spirv-opt: -O, -Os, or a pass such as --strip-debug"},
    TOOLS_OPTION_RULES,
    TOOLS_OPTION_TARGET_ENV,
    {},
};

const Pass pass_spirv_optimize = {
    .name = "spirv-optimize",
    .summary = "Optimizes SPIR-V, as spirv-opt does",
    .from = FORMAT_SPIRV,
    .to = FORMAT_SPIRV,
    .options = options,
    .enabled_by = "spirv-opt",
    .version = tools_version,
    .run = optimize,
};
