#include "passes/dxbc/hlsl/hlsl.h"

#include "passes/dxbc/hlsl/writer.h"

static const char *const refusals[OP_COUNT] = {
    [OP_DCL_FUNCTION_BODY] = "class linkage", [OP_DCL_FUNCTION_TABLE] = "class linkage",
    [OP_DCL_INTERFACE] = "class linkage",     [OP_FCALL] = "class linkage",
    [OP_ABORT] = "a debugging instruction",   [OP_DEBUG_BREAK] = "a debugging instruction",
};

/* What the other declarations say is in the Interface already. */
static bool needs_no_code(Opcode opcode)
{
    return string_starts_with(opcode_name(opcode), "DCL_") || opcode == OP_HS_DECLS ||
           opcode == OP_NOP;
}

static void write_instruction(Writer *writer)
{
    static bool (*const kinds[])(Writer *) = {
        arithmetic_write, flow_write,    textures_write,
        storage_write,    queries_write, signatures_write_evaluation,
    };
    Opcode opcode = writer->instruction->opcode;

    if (refusals[opcode]) {
        writer_refuse(writer, "%s", refusals[opcode]);
        return;
    }
    if (registers_declare(writer) || flow_declare(writer) || needs_no_code(opcode))
        return;
    flow_enter_function(writer);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i](writer))
            return;
    writer_refuse(writer, "this instruction");
}

static void for_each_instruction(Writer *writer, void (*visit)(Writer *))
{
    for (size_t i = 0; i < writer->program->count && !writer->refused; i++) {
        writer->instruction = &writer->program->instructions[i];
        visit(writer);
        string_list_free(&writer->strings);
        if (writer->out->size + writer->patch_calls.size > LIMIT_FILE_BYTES)
            writer_refuse(writer, "code that makes more than %d MiB of HLSL", LIMIT_FILE_MIB);
    }
    writer->instruction = NULL;
}

static uint32_t count_streams(const Interface *interface)
{
    const Signature *outputs = &interface->signatures[SIGNATURE_OUTPUT];
    uint32_t count = 1;

    for (size_t i = 0; i < outputs->count; i++)
        if (outputs->elements[i].stream >= count)
            count = outputs->elements[i].stream + 1;
    return count;
}

static void writer_free(Writer *writer)
{
    string_list_free(&writer->strings);
    table_free(&writer->arrays, NULL);
    table_free(&writer->labels, NULL);
    table_free(&writer->uses, free);
    buffer_free(&writer->globals);
    buffer_free(&writer->prototypes);
    buffer_free(&writer->main_calls);
    buffer_free(&writer->patch_calls);
}

void hlsl_add_arguments(const DxbcShader *shader, StringList *arguments)
{
    string_list_adopt(arguments,
                      string_format("-T%cs_6_0", program_stage_name(shader->program.stage)[0]));
    string_list_add(arguments, "-HV");
    string_list_add(arguments, "2021");
}

static void write_heading(const DxbcShader *shader, Buffer *text)
{
    StringList arguments = {};

    hlsl_add_arguments(shader, &arguments);
    buffer_append_string(text, "// Converted from DXBC. Compile with: dxc");
    for (size_t i = 0; i < arguments.count; i++)
        buffer_printf(text, " %s", arguments.items[i]);
    buffer_append_string(text, "\n");
    string_list_free(&arguments);
}

bool hlsl_write(const DxbcShader *shader, const bool *keep, Buffer *text, Result *result)
{
    Buffer code = {};
    Writer writer = {
        .program = &shader->program,
        .interface = &shader->interface,
        .result = result,
        .out = &code,
        .stream_count = count_streams(&shader->interface),
        .phase_instances = 1,
    };

    /* The code is written first, since it decides what has to be declared. */
    signatures_check(&writer);
    for_each_instruction(&writer, resources_survey);
    for_each_instruction(&writer, flow_survey);
    for_each_instruction(&writer, write_instruction);
    flow_end_function(&writer);
    entry_write(&writer, keep);

    writer.out = text;
    write_heading(shader, text);
    resources_write_declarations(&writer);
    signatures_write_structs(&writer);
    registers_write_declarations(&writer);
    library_write(&writer, buffer_string(&code));
    buffer_append_bytes(text, buffer_bytes(&writer.prototypes));
    buffer_append_bytes(text, buffer_bytes(&code));

    buffer_free(&code);
    writer_free(&writer);
    return !writer.refused;
}
