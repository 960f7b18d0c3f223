/* Real compiles in the template, so that no job meets anything that DXC sets up on first use. */
#include "passes/dxc/job.h"

static const char source[] =
    "Texture2D<float4> image : register(t0);\n"
    "SamplerState linear_sampler : register(s1);\n"
    "RWStructuredBuffer<float4> sums : register(u2);\n"
    "cbuffer Constants : register(b3) { float4x4 transform; uint count; };\n"
    "[shader(\"vertex\")] float4 vertex(float4 at : POSITION) : SV_Position {\n"
    "    return mul(transform, at);\n"
    "}\n"
    "[shader(\"pixel\")] float4 pixel(float2 at : TEXCOORD) : SV_Target {\n"
    "    return image.Sample(linear_sampler, at) * 0.5;\n"
    "}\n"
    "[shader(\"compute\")] [numthreads(8, 1, 1)] void compute(uint id : SV_DispatchThreadID) {\n"
    "    for (uint step = 0; step < count; step++)\n"
    "        sums[id] += sqrt(image.Load(int3(id, step, 0)));\n"
    "}\n";

/* Each ends at its first NULL. */
static const char *const command_lines[][5] = {
    {"-Tvs_6_0", "-Evertex"},
    {"-Tcs_6_6", "-Ecompute"},
    {"-Tlib_6_3"},
    {"-Tps_6_0", "-Epixel", "-Zi", "-Qembed_debug"},
    {"-Tvs_6_0", "-Evertex", "-spirv"},
    {"-Tlib_6_3", "-spirv"},
    {"-Tps_6_0", "-Epixel", "-spirv", "-fspv-debug=vulkan-with-source"},
};

static void abandon_nothing(void *host, const Result *result)
{
}

void dxc_warm(const Request *dialect)
{
    static bool is_warm;
    Request request = {.toolchain = dialect->toolchain};
    const PassContext context = {.request = &request, .abandon = abandon_nothing};

    for (size_t index = 0; !is_warm && index < COUNT_OF(command_lines); index++) {
        StringList words = {};
        Result result = {};

        for (const char *const *word = command_lines[index]; *word; word++)
            string_list_add(&words, *word);
        dxc_compile_text(&context, bytes_of_string(source), &words, &result);
        string_list_free(&words);
        result_free(&result);
    }
    is_warm = true;
}
