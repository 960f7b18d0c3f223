/* glslc's resource limits: -flimit, -flimit-file and --show-limits. */
#include <limits.h>
#include <string.h>

#include "client/cli/glslc.h"

static const struct {
    const char *name;
    int default_value;
} known_limits[] = {
    {"MaxLights", 8},
    {"MaxClipPlanes", 6},
    {"MaxTextureUnits", 2},
    {"MaxTextureCoords", 8},
    {"MaxVertexAttribs", 16},
    {"MaxVertexUniformComponents", 4096},
    {"MaxVaryingFloats", 60},
    {"MaxVertexTextureImageUnits", 16},
    {"MaxCombinedTextureImageUnits", 80},
    {"MaxTextureImageUnits", 16},
    {"MaxFragmentUniformComponents", 1024},
    {"MaxDrawBuffers", 8},
    {"MaxVertexUniformVectors", 256},
    {"MaxVaryingVectors", 15},
    {"MaxFragmentUniformVectors", 256},
    {"MaxVertexOutputVectors", 16},
    {"MaxFragmentInputVectors", 15},
    {"MinProgramTexelOffset", -8},
    {"MaxProgramTexelOffset", 7},
    {"MaxClipDistances", 8},
    {"MaxComputeWorkGroupCountX", 65535},
    {"MaxComputeWorkGroupCountY", 65535},
    {"MaxComputeWorkGroupCountZ", 65535},
    {"MaxComputeWorkGroupSizeX", 1024},
    {"MaxComputeWorkGroupSizeY", 1024},
    {"MaxComputeWorkGroupSizeZ", 64},
    {"MaxComputeUniformComponents", 512},
    {"MaxComputeTextureImageUnits", 16},
    {"MaxComputeImageUniforms", 8},
    {"MaxComputeAtomicCounters", 8},
    {"MaxComputeAtomicCounterBuffers", 1},
    {"MaxVaryingComponents", 60},
    {"MaxVertexOutputComponents", 64},
    {"MaxGeometryInputComponents", 64},
    {"MaxGeometryOutputComponents", 128},
    {"MaxFragmentInputComponents", 128},
    {"MaxImageUnits", 8},
    {"MaxCombinedImageUnitsAndFragmentOutputs", 8},
    {"MaxCombinedShaderOutputResources", 8},
    {"MaxImageSamples", 0},
    {"MaxVertexImageUniforms", 0},
    {"MaxTessControlImageUniforms", 0},
    {"MaxTessEvaluationImageUniforms", 0},
    {"MaxGeometryImageUniforms", 0},
    {"MaxFragmentImageUniforms", 8},
    {"MaxCombinedImageUniforms", 8},
    {"MaxGeometryTextureImageUnits", 16},
    {"MaxGeometryOutputVertices", 256},
    {"MaxGeometryTotalOutputComponents", 1024},
    {"MaxGeometryUniformComponents", 512},
    {"MaxGeometryVaryingComponents", 60},
    {"MaxTessControlInputComponents", 128},
    {"MaxTessControlOutputComponents", 128},
    {"MaxTessControlTextureImageUnits", 16},
    {"MaxTessControlUniformComponents", 1024},
    {"MaxTessControlTotalOutputComponents", 4096},
    {"MaxTessEvaluationInputComponents", 128},
    {"MaxTessEvaluationOutputComponents", 128},
    {"MaxTessEvaluationTextureImageUnits", 16},
    {"MaxTessEvaluationUniformComponents", 1024},
    {"MaxTessPatchComponents", 120},
    {"MaxPatchVertices", 32},
    {"MaxTessGenLevel", 64},
    {"MaxViewports", 16},
    {"MaxVertexAtomicCounters", 0},
    {"MaxTessControlAtomicCounters", 0},
    {"MaxTessEvaluationAtomicCounters", 0},
    {"MaxGeometryAtomicCounters", 0},
    {"MaxFragmentAtomicCounters", 8},
    {"MaxCombinedAtomicCounters", 8},
    {"MaxAtomicCounterBindings", 1},
    {"MaxVertexAtomicCounterBuffers", 0},
    {"MaxTessControlAtomicCounterBuffers", 0},
    {"MaxTessEvaluationAtomicCounterBuffers", 0},
    {"MaxGeometryAtomicCounterBuffers", 0},
    {"MaxFragmentAtomicCounterBuffers", 0},
    {"MaxCombinedAtomicCounterBuffers", 1},
    {"MaxAtomicCounterBufferSize", 32},
    {"MaxTransformFeedbackBuffers", 4},
    {"MaxTransformFeedbackInterleavedComponents", 64},
    {"MaxCullDistances", 8},
    {"MaxCombinedClipAndCullDistances", 8},
    {"MaxSamples", 4},
};

/* glslang's own configuration files hold these too; glslc passes over them. */
static const char *const skipped_settings[] = {
    "nonInductiveForLoops",
    "whileLoops",
    "doWhileLoops",
    "generalUniformIndexing",
    "generalAttributeMatrixVectorIndexing",
    "generalVaryingIndexing",
    "generalSamplerIndexing",
    "generalVariableIndexing",
    "generalConstantMatrixVectorIndexing",
};

static bool is_limit(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(known_limits); i++) {
        if (strcmp(known_limits[i].name, name) == 0)
            return true;
    }
    return false;
}

static bool is_skipped(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(skipped_settings); i++) {
        if (strcmp(skipped_settings[i], name) == 0)
            return true;
    }
    return false;
}

static bool read_limit(const char *flag, const char *name, const char *text, StringList *limits,
                       Report *report)
{
    char *end;
    long long value;

    if (!is_limit(name) && !is_skipped(name))
        return glslc_error(report, "%s error: invalid resource limit: %s", flag, name);
    if (!text)
        return glslc_error(report, "%s error: missing value after limit: %s", flag, name);
    value = strtoll(text, &end, 10);
    if (*end || value < INT_MIN || value > INT_MAX)
        return glslc_error(report, "%s error: invalid integer: %s", flag, text);
    if (is_limit(name))
        string_list_adopt(limits, string_format("%s %lld", name, value));
    return true;
}

bool glslc_read_limits(const char *flag, Bytes text, StringList *limits, Report *report)
{
    static const char blanks[] = " \t\r\n\v\f";
    char *words, *rest;
    bool ok = true;

    if (memchr(text.data, '\0', text.size))
        return glslc_error(report, "%s error: the file is not UTF-8 text", flag);
    words = bytes_to_string(bytes_without_bom(text));
    for (const char *name = strtok_r(words, blanks, &rest); ok && name;
         name = strtok_r(NULL, blanks, &rest))
        ok = read_limit(flag, name, strtok_r(NULL, blanks, &rest), limits, report);
    free(words);
    return ok;
}

void glslc_show_limits(Buffer *out)
{
    for (size_t i = 0; i < COUNT_OF(known_limits); i++)
        buffer_printf(out, "%s %d\n", known_limits[i].name, known_limits[i].default_value);
}
