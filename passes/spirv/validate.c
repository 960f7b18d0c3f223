/* Checks a SPIR-V module against the rules of the request's target environment, and gives it back
 * unchanged. */

#include "passes/spirv/module.h"
#include "passes/spirv/tools.h"

static bool follows_rules(const PassContext *context, const SpirvModule *module,
                          spv_target_env environment, spv_validator_options rules, Result *result)
{
    char *flaw = tools_find_flaw(module->words, module->count, environment, rules);
    bool valid = !flaw || tools_fail(context, result, "the SPIR-V module is not valid", flaw);

    free(flaw);
    return valid;
}

static bool validate(const PassContext *context, Bytes input, Result *result)
{
    spv_validator_options rules = spvValidatorOptionsCreate();
    spv_target_env environment;
    SpirvModule module = {};
    bool valid = tools_environment(context->request, &environment, result) &&
                 tools_relax_rules(context->request, rules, result) &&
                 spirv_module_read(input, &module, result) &&
                 follows_rules(context, &module, environment, rules, result);

    if (valid)
        result_set_output(result, OUTPUT_OBJECT, input);
    spirv_module_free(&module);
    spvValidatorOptionsDestroy(rules);
    return valid;
}

static const PassOption options[] = {
    {"validate", OPTION_FLAG, NULL, "Validate the SPIR-V"},
    TOOLS_OPTION_RULES,
    TOOLS_OPTION_TARGET_ENV,
    {},
};

const Pass pass_spirv_validate = {
    .name = "spirv-validate",
    .summary = "Checks SPIR-V, as spirv-val does",
    .from = FORMAT_SPIRV,
    .to = FORMAT_SPIRV,
    .options = options,
    .enabled_by = "validate",
    .version = tools_version,
    .run = validate,
};
