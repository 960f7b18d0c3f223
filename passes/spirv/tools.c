#include "passes/spirv/tools.h"

#include <string.h>
#include <strings.h>

#include "support/nearest.h"

/* spvParseTargetEnv takes any name that merely starts like one of these. */
static const struct {
    const char *name;
    spv_target_env environment;
} environments[] = {
    {"vulkan", SPV_ENV_VULKAN_1_0},
    {"vulkan1.0", SPV_ENV_VULKAN_1_0},
    {"vulkan1.1", SPV_ENV_VULKAN_1_1},
    {"vulkan1.1spv1.4", SPV_ENV_VULKAN_1_1_SPIRV_1_4},
    {"vulkan1.1spirv1.4", SPV_ENV_VULKAN_1_1_SPIRV_1_4},
    {"vulkan1.2", SPV_ENV_VULKAN_1_2},
    {"vulkan1.3", SPV_ENV_VULKAN_1_3},
    {"opengl", SPV_ENV_OPENGL_4_5},
    {"opengl4.5", SPV_ENV_OPENGL_4_5},
    {"spv1.0", SPV_ENV_UNIVERSAL_1_0},
    {"spv1.1", SPV_ENV_UNIVERSAL_1_1},
    {"spv1.2", SPV_ENV_UNIVERSAL_1_2},
    {"spv1.3", SPV_ENV_UNIVERSAL_1_3},
    {"spv1.4", SPV_ENV_UNIVERSAL_1_4},
    {"spv1.5", SPV_ENV_UNIVERSAL_1_5},
    {"universal1.5", SPV_ENV_UNIVERSAL_1_5},
    {"spv1.6", SPV_ENV_UNIVERSAL_1_6},
};

static const struct {
    const char *flag;
    void (*set)(spv_validator_options rules, bool value);
} relaxations[] = {
    {"--allow-localsizeid", spvValidatorOptionsSetAllowLocalSizeId},
    {"--before-hlsl-legalization", spvValidatorOptionsSetBeforeHlslLegalization},
    {"--relax-block-layout", spvValidatorOptionsSetRelaxBlockLayout},
    {"--relax-logical-pointer", spvValidatorOptionsSetRelaxLogicalPointer},
    {"--relax-struct-store", spvValidatorOptionsSetRelaxStoreStruct},
    {"--scalar-block-layout", spvValidatorOptionsSetScalarBlockLayout},
    {"--skip-block-layout", spvValidatorOptionsSetSkipBlockLayout},
    {"--uniform-buffer-standard-layout", spvValidatorOptionsSetUniformBufferStandardLayout},
    {"--workgroup-scalar-block-layout", spvValidatorOptionsSetWorkgroupScalarBlockLayout},
};

char *tools_version(void)
{
    return string_format("SPIRV-Tools %s", spvSoftwareVersionString());
}

bool tools_environment(const Request *request, spv_target_env *environment, Result *result)
{
    Nearest nearest = {.wanted = request_option(request, "target-env")};

    *environment = SPV_ENV_UNIVERSAL_1_6;
    if (!nearest.wanted)
        return true;
    for (size_t i = 0; i < COUNT_OF(environments); i++) {
        if (strcasecmp(environments[i].name, nearest.wanted) == 0) {
            *environment = environments[i].environment;
            return true;
        }
        nearest_offer(&nearest, environments[i].name);
    }
    return result_fail(result, STATUS_BAD_REQUEST,
                       "SPIRV-Tools has no target-env '%s'; did you mean '%s'?", nearest.wanted,
                       nearest.best);
}

bool tools_relax_rule(spv_validator_options rules, const char *flag)
{
    for (size_t i = 0; i < COUNT_OF(relaxations); i++) {
        if (strcmp(relaxations[i].flag, flag) == 0) {
            relaxations[i].set(rules, true);
            return true;
        }
    }
    return false;
}

bool tools_relax_rules(const Request *request, spv_validator_options rules, Result *result)
{
    for (size_t i = 0; i < request->option_count; i++) {
        const Option *option = &request->options[i];
        Nearest nearest = {.wanted = option->value};

        if (strcmp(option->name, "spirv-val") != 0 || tools_relax_rule(rules, option->value))
            continue;
        for (size_t rule = 0; rule < COUNT_OF(relaxations); rule++)
            nearest_offer(&nearest, relaxations[rule].flag);
        return result_fail(result, STATUS_BAD_REQUEST,
                           "spirv-val has no flag '%s'; did you mean '%s'?", option->value,
                           nearest.best);
    }
    return true;
}

char *tools_find_flaw(const uint32_t *words, size_t count, spv_target_env environment,
                      spv_validator_options rules)
{
    spv_context tools = spvContextCreate(environment);
    spv_const_binary_t binary = {words, count};
    spv_diagnostic diagnostic = NULL;
    char *flaw = NULL;

    /* Naming every id is a fifth of the work, and only a message needs it. */
    spvValidatorOptionsSetFriendlyNames(rules, false);
    if (spvValidateWithOptions(tools, rules, &binary, NULL) != SPV_SUCCESS) {
        spvValidatorOptionsSetFriendlyNames(rules, true);
        spvValidateWithOptions(tools, rules, &binary, &diagnostic);
        flaw = string_copy(diagnostic ? diagnostic->error : "the validator gives no reason");
    }
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(tools);
    return flaw;
}

bool tools_fail(const PassContext *context, Result *result, const char *message, const char *text)
{
    if (text && *text) {
        buffer_printf(&result->diagnostics, "%s: error: %s%s", context->request->path, text,
                      text[strlen(text) - 1] == '\n' ? "" : "\n");
        result->error_count++;
    }
    return result_fail(result, STATUS_COMPILE_ERROR, "%s", message);
}
