/* Translates DXBC of shader model 4 or 5 to HLSL, instruction by instruction. It needs no DXC. */

#include "passes/dxbc/hlsl/hlsl.h"
#include "passes/pass.h"

static char *version(void)
{
    return string_copy("built in");
}

static bool translate(const PassContext *context, Bytes input, Result *result)
{
    DxbcShader shader = {};
    Buffer text = {};
    bool is_done =
        dxbc_shader_read(&shader, input, result) && hlsl_write(&shader, NULL, &text, result);

    if (is_done)
        result_set_output(result, OUTPUT_OBJECT, buffer_bytes(&text));
    if (is_done && shader.interface.root_signature.size) {
        buffer_printf(
            &result->diagnostics,
            "%s: warning: the HLSL leaves out the root signature; a conversion to dxil keeps it\n",
            context->request->path);
        result->warning_count++;
    }
    buffer_free(&text);
    dxbc_shader_free(&shader);
    return is_done;
}

const Pass pass_dxbc_hlsl = {
    .name = "dxbc-to-hlsl",
    .summary = "Translates DXBC to HLSL",
    .from = FORMAT_DXBC,
    .to = FORMAT_HLSL,
    .version = version,
    .run = translate,
};
