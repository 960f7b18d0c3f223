#include "passes/spirv/warm.h"

#include "passes/pass.h"

extern const Pass pass_spirv_assemble, pass_spirv_reflect, pass_spirv_to_essl, pass_spirv_to_glsl,
    pass_spirv_to_hlsl, pass_spirv_to_msl;

static const Pass *const pass_for_target[FORMAT_COUNT] = {
    [FORMAT_MSL] = &pass_spirv_to_msl,   [FORMAT_HLSL] = &pass_spirv_to_hlsl,
    [FORMAT_DXIL] = &pass_spirv_to_hlsl, [FORMAT_GLSL] = &pass_spirv_to_glsl,
    [FORMAT_ESSL] = &pass_spirv_to_essl, [FORMAT_REFLECTION] = &pass_spirv_reflect,
};

static const char shader[] = "OpCapability Shader\n"
                             "%glsl = OpExtInstImport \"GLSL.std.450\"\n"
                             "OpMemoryModel Logical GLSL450\n"
                             "OpEntryPoint Fragment %main \"main\" %tint %color\n"
                             "OpExecutionMode %main OriginUpperLeft\n"
                             "OpName %tint \"tint\"\n"
                             "OpDecorate %tint Location 0\n"
                             "OpDecorate %color Location 0\n"
                             "%void = OpTypeVoid\n"
                             "%plain = OpTypeFunction %void\n"
                             "%float = OpTypeFloat 32\n"
                             "%vector = OpTypeVector %float 4\n"
                             "%input = OpTypePointer Input %vector\n"
                             "%output = OpTypePointer Output %vector\n"
                             "%tint = OpVariable %input Input\n"
                             "%color = OpVariable %output Output\n"
                             "%main = OpFunction %void None %plain\n"
                             "%start = OpLabel\n"
                             "%value = OpLoad %vector %tint\n"
                             "%root = OpExtInst %vector %glsl Sqrt %value\n"
                             "%sum = OpFAdd %vector %root %value\n"
                             "OpStore %color %sum\n"
                             "OpReturn\n"
                             "OpFunctionEnd\n";

void spirv_warm(const Request *dialect)
{
    const Pass *pass = pass_for_target[dialect->to];
    Request request = {.from = dialect->from, .path = dialect->path};
    PassContext context = {.request = &request, .is_last = true};
    Result module = {}, ignored = {};

    if (pass && pass_spirv_assemble.run(&context, bytes_of_string(shader), &module))
        pass->run(&context, buffer_bytes(&result_output(&module, OUTPUT_OBJECT)->data), &ignored);
    result_free(&module);
    result_free(&ignored);
}
