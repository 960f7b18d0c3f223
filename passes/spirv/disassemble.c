/* Turns a SPIR-V module into assembly. The module need not be valid, only whole. */

#include "passes/spirv/module.h"
#include "passes/spirv/tools.h"

/* Each option flips one bit of the default style. */
static const struct {
    const char *option;
    uint32_t bit;
} styles[] = {
    {"raw-id", SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES},
    {"no-indent", SPV_BINARY_TO_TEXT_OPTION_INDENT},
    {"no-header", SPV_BINARY_TO_TEXT_OPTION_NO_HEADER},
    {"offsets", SPV_BINARY_TO_TEXT_OPTION_SHOW_BYTE_OFFSET},
    {"comment", SPV_BINARY_TO_TEXT_OPTION_COMMENT},
};

static bool write_text(const PassContext *context, const SpirvModule *module, Result *result)
{
    uint32_t style = SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT;

    for (size_t i = 0; i < COUNT_OF(styles); i++)
        if (request_flag(context->request, styles[i].option))
            style ^= styles[i].bit;

    /* The environment of spirv-dis. It reads every version, and picks among an opcode's names. */
    spv_context tools = spvContextCreate(SPV_ENV_UNIVERSAL_1_5);
    spv_text text = NULL;
    spv_diagnostic diagnostic = NULL;
    bool done = spvBinaryToText(tools, module->words, module->count, style, &text, &diagnostic) ==
                SPV_SUCCESS;

    if (done)
        result_set_output(result, OUTPUT_OBJECT, (Bytes){text->str, text->length});
    else
        tools_fail(context, result, "the SPIR-V module is corrupt, or newer than SPIRV-Tools",
                   diagnostic ? diagnostic->error : NULL);
    spvDiagnosticDestroy(diagnostic);
    spvTextDestroy(text);
    spvContextDestroy(tools);
    return done;
}

static bool disassemble(const PassContext *context, Bytes input, Result *result)
{
    SpirvModule module = {};
    bool done = spirv_module_read(input, &module, result) && write_text(context, &module, result);

    spirv_module_free(&module);
    return done;
}

static const PassOption options[] = {
    {"raw-id", OPTION_FLAG, NULL, "Write ids as numbers, not as names"},
    {"no-indent", OPTION_FLAG, NULL, "Do not align the instructions"},
    {"no-header", OPTION_FLAG, NULL, "Leave out the comment that describes the header"},
    {"offsets", OPTION_FLAG, NULL, "Give each instruction's byte offset"},
    {"comment", OPTION_FLAG, NULL, "Head each section with a comment"},
    {},
};

const Pass pass_spirv_disassemble = {
    .name = "spirv-disassemble",
    .summary = "Disassembles SPIR-V, as spirv-dis does",
    .from = FORMAT_SPIRV,
    .to = FORMAT_SPIRV_ASM,
    .options = options,
    .version = tools_version,
    .run = disassemble,
};
