/* Writes one entry point of a SPIR-V module in the Metal Shading Language. */

#include <string.h>

#include "passes/spirv/cross.h"
#include "passes/spirv/warm.h"

/* clang-format off */
#define SWITCHES(X) \
    CROSS_COMMON_SWITCHES(X) \
    X("msl-argument-buffers", MSL_ARGUMENT_BUFFERS, "Make each descriptor set an argument buffer") \
    X("msl-decoration-binding", MSL_ENABLE_DECORATION_BINDING, "Use bindings as Metal's indices") \
    X("msl-framebuffer-fetch", MSL_FRAMEBUFFER_FETCH_SUBPASS, "Read subpass inputs in place") \
    X("msl-texture-buffer-native", MSL_TEXTURE_BUFFER_NATIVE, "Use Metal's own texture buffers")

static const CrossSwitch switches[] = {SWITCHES(CROSS_AS_SWITCH)};

static const PassOption options[] = {
    {"msl-version", OPTION_TEXT, "1.0|1.1|1.2|2.0|2.1|2.2|2.3|2.4|3.0", "The version; 1.2 if unset"},
    {"msl-platform", OPTION_TEXT, "macos|ios", "The platform; macos if unset"},
    SWITCHES(CROSS_AS_OPTION)
    CROSS_INPUT_OPTIONS,
    {},
};
/* clang-format on */

static bool write_msl(Cross *cross)
{
    const char *version = request_option(cross->context->request, "msl-version");
    const char *platform = request_option(cross->context->request, "msl-platform");

    if (version)
        cross_set(cross, SPVC_COMPILER_OPTION_MSL_VERSION,
                  cross_version_number(version, SPVC_MAKE_MSL_VERSION(1, 0, 0),
                                       SPVC_MAKE_MSL_VERSION(0, 1, 0)));
    if (platform && strcmp(platform, "ios") == 0)
        cross_set(cross, SPVC_COMPILER_OPTION_MSL_PLATFORM, SPVC_MSL_PLATFORM_IOS);
    /* The spirv-cross program always sets this, and the library does not. */
    cross_set(cross, SPVC_COMPILER_OPTION_MSL_IOS_SUPPORT_BASE_VERTEX_INSTANCE, true);
    cross_install_options(cross, switches, COUNT_OF(switches));
    return cross_emit(cross);
}

static bool to_msl(const PassContext *context, Bytes input, Result *result)
{
    return cross_run(context, input, SPVC_BACKEND_MSL, write_msl, result);
}

const Pass pass_spirv_to_msl = {
    .name = "spirv-to-msl",
    .summary = "Writes SPIR-V as Metal source, as spirv-cross --msl does",
    .from = FORMAT_SPIRV,
    .to = FORMAT_MSL,
    .options = options,
    .version = cross_version,
    .warm = spirv_warm,
    .run = to_msl,
};
