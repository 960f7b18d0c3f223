/* Writes one entry point of a SPIR-V module as GLSL, for the desktop or for OpenGL ES. */

#include "passes/spirv/cross.h"
#include "passes/spirv/warm.h"

/* clang-format off */
#define SWITCHES(X) \
    CROSS_COMMON_SWITCHES(X) \
    X("vulkan-semantics", GLSL_VULKAN_SEMANTICS, "Write GLSL for Vulkan, not for OpenGL") \
    X("separate-shader-objects", GLSL_SEPARATE_SHADER_OBJECTS, "Redeclare gl_PerVertex") \
    X("glsl-emit-push-constant-as-ubo", GLSL_EMIT_PUSH_CONSTANT_AS_UNIFORM_BUFFER, \
      "Write push constants as a uniform block") \
    X("glsl-emit-ubo-as-plain-uniforms", GLSL_EMIT_UNIFORM_BUFFER_AS_PLAIN_UNIFORMS, \
      "Write uniform blocks as plain uniforms")

static const CrossSwitch switches[] = {SWITCHES(CROSS_AS_SWITCH)};

static const PassOption glsl_options[] = {
    {"glsl-version", OPTION_TEXT, "110|120|130|140|150|330|400|410|420|430|440|450|460",
     "The version; if unset, that of a desktop GLSL source, or else 450"},
    SWITCHES(CROSS_AS_OPTION)
    CROSS_INPUT_OPTIONS,
    {},
};

static const PassOption essl_options[] = {
    {"essl-version", OPTION_TEXT, "100|300|310|320",
     "The version; if unset, that of an OpenGL ES source, or else 310"},
    SWITCHES(CROSS_AS_OPTION)
    CROSS_INPUT_OPTIONS,
    {},
};
/* clang-format on */

static bool write_source(const Cross *cross, bool es, const char *option, const char *fallback)
{
    const char *version = request_option(cross->context->request, option);

    /* The library starts from the source's version, which means nothing in the other dialect. */
    if (!version && cross->from_essl != es)
        version = fallback;
    if (version)
        cross_set(cross, SPVC_COMPILER_OPTION_GLSL_VERSION, cross_version_number(version, 1, 0));
    cross_set(cross, SPVC_COMPILER_OPTION_GLSL_ES, es);
    cross_install_options(cross, switches, COUNT_OF(switches));
    if (!request_flag(cross->context->request, "vulkan-semantics") &&
        !cross_combine_samplers(cross))
        return false;
    return cross_emit(cross);
}

static bool write_glsl(Cross *cross)
{
    return write_source(cross, false, "glsl-version", "450");
}

static bool write_essl(Cross *cross)
{
    return write_source(cross, true, "essl-version", "310");
}

static bool to_glsl(const PassContext *context, Bytes input, Result *result)
{
    return cross_run(context, input, SPVC_BACKEND_GLSL, write_glsl, result);
}

static bool to_essl(const PassContext *context, Bytes input, Result *result)
{
    return cross_run(context, input, SPVC_BACKEND_GLSL, write_essl, result);
}

const Pass pass_spirv_to_glsl = {
    .name = "spirv-to-glsl",
    .summary = "Writes SPIR-V as desktop GLSL, as spirv-cross does",
    .from = FORMAT_SPIRV,
    .to = FORMAT_GLSL,
    .options = glsl_options,
    .version = cross_version,
    .warm = spirv_warm,
    .run = to_glsl,
};

const Pass pass_spirv_to_essl = {
    .name = "spirv-to-essl",
    .summary = "Writes SPIR-V as GLSL for OpenGL ES, as spirv-cross --es does",
    .from = FORMAT_SPIRV,
    .to = FORMAT_ESSL,
    .options = essl_options,
    .version = cross_version,
    .warm = spirv_warm,
    .run = to_essl,
};
