/* Writes one entry point of a SPIR-V module as HLSL. In the middle of a chain, it also tells the
 * compiler after it which profile and entry point to take. */

#include <string.h>

#include "passes/spirv/cross.h"
#include "passes/spirv/warm.h"

enum {
    MODEL_WITHOUT_SAMPLERS = 30,
    MODEL_DEFAULT = 50,
    MODEL_FIRST_OF_DXC = 60,
};

/* clang-format off */
#define SWITCHES(X) \
    CROSS_COMMON_SWITCHES(X) \
    X("hlsl-ignore-point-size", HLSL_POINT_SIZE_COMPAT, "Drop writes to the point size") \
    X("hlsl-enable-16bit-types", HLSL_ENABLE_16BIT_TYPES, "Use half, not min16float") \
    X("hlsl-force-storage-buffer-as-uav", HLSL_FORCE_STORAGE_BUFFER_AS_UAV, \
      "Make read-only storage buffers UAVs too")

static const CrossSwitch switches[] = {SWITCHES(CROSS_AS_SWITCH)};

static const PassOption options[] = {
    {"shader-model", OPTION_TEXT, "3.0|4.0|4.1|5.0|5.1|6.0|6.1|6.2|6.3|6.4|6.5|6.6|6.7|6.8",
     "The shader model; if unset, the profile's, or else 5.0 (at least 6.0 on the way to DXIL)"},
    {"profile", OPTION_TEXT, NULL, "The HLSL profile, such as ps_6_0"},
    SWITCHES(CROSS_AS_OPTION)
    CROSS_INPUT_OPTIONS,
    {},
};
/* clang-format on */

static const struct {
    SpvCapability capability;
    unsigned model;
    bool is_16_bit;
} needs[] = {
    {SpvCapabilityMultiView, 61, false},
    {SpvCapabilityFragmentBarycentricKHR, 61, false},
    {SpvCapabilityFloat16, 62, true},
    {SpvCapabilityInt16, 62, true},
    {SpvCapabilityStorageBuffer16BitAccess, 62, true},
    {SpvCapabilityUniformAndStorageBuffer16BitAccess, 62, true},
    {SpvCapabilityFragmentShadingRateKHR, 64, false},
    {SpvCapabilityRayQueryKHR, 65, false},
    {SpvCapabilityMeshShadingEXT, 65, false},
    {SpvCapabilityInt64Atomics, 66, false},
};

/* The lowest model of DXC that has what the module declares. */
static unsigned model_needed(const Cross *cross, bool *has_16_bit_types)
{
    const SpvCapability *declared;
    size_t count = 0;
    unsigned model = MODEL_FIRST_OF_DXC;

    spvc_compiler_get_declared_capabilities(cross->compiler, &declared, &count);
    for (size_t i = 0; i < count; i++) {
        for (size_t need = 0; need < COUNT_OF(needs); need++) {
            if (needs[need].capability != declared[i])
                continue;
            *has_16_bit_types |= needs[need].is_16_bit;
            if (needs[need].model > model)
                model = needs[need].model;
        }
    }
    return model;
}

/* Leaves *model alone when the request names none. */
static bool model_asked_for(const Cross *cross, unsigned *model)
{
    const char *version = request_option(cross->context->request, "shader-model");
    const char *profile = request_option(cross->context->request, "profile");
    const char *digits = profile ? strchr(profile, '_') : NULL;

    if (version)
        *model = cross_version_number(version, 10, 1);
    else if (profile)
        *model = digits ? cross_version_number(digits + 1, 10, 1) : 0;
    return *model >= MODEL_WITHOUT_SAMPLERS ||
           result_fail(cross->result, STATUS_BAD_REQUEST,
                       "the profile '%s' names no shader model from 3.0 on, as ps_6_0 does",
                       profile);
}

static bool prepare_compiler(const Cross *cross, unsigned model, bool has_16_bit_types)
{
    Request *request = cross->context->request;
    const ExecutionModel *stage = execution_model_of_spirv(cross->entry->execution_model);

    if (model < MODEL_FIRST_OF_DXC)
        return result_fail(cross->result, STATUS_BAD_REQUEST,
                           "DXIL needs shader model 6.0 or later, not %u.%u", model / 10,
                           model % 10);
    if (stage && !request_option(request, "profile")) {
        char *profile = string_format("%s_%u_%u", stage->profile, model / 10, model % 10);

        request_add_option(request, "profile", profile);
        free(profile);
    }
    request_add_option(request, "entry", "main");
    if (has_16_bit_types) {
        cross_set(cross, SPVC_COMPILER_OPTION_HLSL_ENABLE_16BIT_TYPES, true);
        request_add_option(request, "dxc-argument", "-enable-16bit-types");
    }
    return true;
}

static bool write_hlsl(Cross *cross)
{
    bool is_last = cross->context->is_last;
    bool has_16_bit_types = request_flag(cross->context->request, "hlsl-enable-16bit-types");
    unsigned model = is_last ? MODEL_DEFAULT : model_needed(cross, &has_16_bit_types);

    if (!model_asked_for(cross, &model) ||
        (!is_last && !prepare_compiler(cross, model, has_16_bit_types)))
        return false;
    cross_set(cross, SPVC_COMPILER_OPTION_HLSL_SHADER_MODEL, model);
    cross_install_options(cross, switches, COUNT_OF(switches));
    if (model == MODEL_WITHOUT_SAMPLERS && !cross_combine_samplers(cross))
        return false;
    /* HLSL cannot ask for the number of groups: it becomes a constant buffer, where it is used. */
    spvc_compiler_hlsl_remap_num_workgroups_builtin(cross->compiler);
    return cross_emit(cross);
}

static bool to_hlsl(const PassContext *context, Bytes input, Result *result)
{
    return cross_run(context, input, SPVC_BACKEND_HLSL, write_hlsl, result);
}

const Pass pass_spirv_to_hlsl = {
    .name = "spirv-to-hlsl",
    .summary = "Writes SPIR-V as HLSL, as spirv-cross --hlsl does",
    .from = FORMAT_SPIRV,
    .to = FORMAT_HLSL,
    .options = options,
    .version = cross_version,
    .warm = spirv_warm,
    .run = to_hlsl,
};
