/* Turns SPIR-V assembly into a module. Like spirv-as, it does not validate. */

#include <string.h>

#include "passes/spirv/tools.h"

static bool assemble(const PassContext *context, Bytes input, Result *result)
{
    Bytes text = bytes_without_bom(input);
    spv_target_env environment;

    if (!tools_environment(context->request, &environment, result))
        return false;
    /* The assembler would take it for the end, and drop the rest. */
    if (memchr(text.data, '\0', text.size))
        return result_fail(result, STATUS_COMPILE_ERROR,
                           "the assembly holds a NUL byte; save it as UTF-8 text");

    uint32_t flags = request_flag(context->request, "preserve-numeric-ids")
                         ? SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS
                         : SPV_TEXT_TO_BINARY_OPTION_NONE;
    spv_context tools = spvContextCreate(environment);
    spv_binary binary = NULL;
    spv_diagnostic diagnostic = NULL;
    bool done = spvTextToBinaryWithOptions(tools, text.data, text.size, flags, &binary,
                                           &diagnostic) == SPV_SUCCESS;

    if (done) {
        Bytes module = {(const char *)binary->code, binary->wordCount * sizeof(uint32_t)};
        result_set_output(result, OUTPUT_OBJECT, module);
    } else {
        result_fail(result, STATUS_COMPILE_ERROR, "the SPIR-V assembly is not valid");
        if (diagnostic) {
            buffer_printf(&result->diagnostics, "%s:%zu:%zu: error: %s\n", context->request->path,
                          diagnostic->position.line + 1, diagnostic->position.column + 1,
                          diagnostic->error);
            result->error_count++;
        }
    }
    spvDiagnosticDestroy(diagnostic);
    spvBinaryDestroy(binary);
    spvContextDestroy(tools);
    return done;
}

static const PassOption options[] = {
    {"preserve-numeric-ids", OPTION_FLAG, NULL, "Keep ids that are written as numbers"},
    TOOLS_OPTION_TARGET_ENV,
    {},
};

const Pass pass_spirv_assemble = {
    .name = "spirv-assemble",
    .summary = "Assembles SPIR-V, as spirv-as does",
    .from = FORMAT_SPIRV_ASM,
    .to = FORMAT_SPIRV,
    .options = options,
    .version = tools_version,
    .run = assemble,
};
