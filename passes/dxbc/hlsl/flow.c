/* Writes control flow: blocks, a function for each phase and subroutine, and a geometry shader's
 * output. It checks that blocks nest, so that the text has the structure of the code. */

#include "passes/dxbc/hlsl/writer.h"

enum {
    TEST_NONZERO_BIT = 18,
    MOST_PHASE_INSTANCES = 4 * SIGNATURE_ROWS,
};

/* Statements; those of opcodes with a 'u' operand run under its test. */
static const char *const jumps[OP_COUNT] = {
    [OP_BREAK] = "break;",        [OP_BREAKC] = "break;", [OP_CONTINUE] = "continue;",
    [OP_CONTINUEC] = "continue;", [OP_RET] = "return;",   [OP_RETC] = "return;",
    [OP_DISCARD] = "discard;",
};

static const char *condition(Writer *writer)
{
    return writer_format(writer, "%s %s 0", operand_read(writer, 0, lanes_first(1)),
                         instruction_bits(writer->instruction, TEST_NONZERO_BIT, 1) ? "!=" : "==");
}

void flow_survey(Writer *writer)
{
    const Instruction *instruction = writer->instruction;

    if (instruction->opcode == OP_LABEL)
        table_put(&writer->labels, TABLE_KEY(instruction->operands->indices[0].offset), writer);
}

static const char *subroutine_name(Writer *writer, const Operand *label)
{
    if (label->file != FILE_LABEL ||
        !table_get(&writer->labels, TABLE_KEY(label->indices[0].offset)))
        return writer_refuse(writer, "a call of a label that is not defined");
    return writer_format(writer, "phase%u_label%u", writer->phase, label->indices[0].offset);
}

static void begin_function(Writer *writer, const char *name)
{
    const char *head = writer_format(writer, "void %s(%s)", name, entry_parameters(writer, true));

    if (writer->instruction->opcode == OP_LABEL)
        buffer_printf(&writer->prototypes, "%s;\n", head);
    writer_line(writer, "%s {", head);
    writer->in_function = true;
}

void flow_end_function(Writer *writer)
{
    if (writer->depth)
        writer_refuse(writer, "a block that is not closed");
    if (writer->in_function)
        writer_line(writer, "}");
    writer->in_function = false;
}

void flow_enter_function(Writer *writer)
{
    bool is_patch = writer_in_patch_phase(writer);
    const char *counter = registers_special_name(
        writer->phase_kind == OP_HS_JOIN_PHASE ? FILE_JOIN_INSTANCE : FILE_FORK_INSTANCE);
    Buffer *calls = is_patch ? &writer->patch_calls : &writer->main_calls;

    if (writer->in_function)
        return;
    if (writer->program->stage == STAGE_HULL && !writer->phase)
        writer_refuse(writer, "code outside the phases of a hull shader");
    if (is_patch)
        writer->declared[FILE_FORK_INSTANCE] = writer->declared[FILE_JOIN_INSTANCE] = true;
    for (uint32_t i = 0; i < writer->phase_instances; i++) {
        if (is_patch)
            buffer_printf(calls, "    %s = %u;\n", counter, i);
        buffer_printf(calls, "    phase%u(%s);\n", writer->phase, entry_parameters(writer, false));
    }
    begin_function(writer, writer_format(writer, "phase%u", writer->phase));
}

bool flow_declare(Writer *writer)
{
    const Instruction *instruction = writer->instruction;

    switch (instruction->opcode) {
    case OP_HS_CONTROL_POINT_PHASE:
    case OP_HS_FORK_PHASE:
    case OP_HS_JOIN_PHASE:
        writer_require_stage(writer, STAGE_HULL);
        flow_end_function(writer);
        writer->phase_kind = instruction->opcode;
        writer->phase_instances = 1;
        writer->phase++;
        return true;
    case OP_DCL_HS_FORK_PHASE_INSTANCE_COUNT:
    case OP_DCL_HS_JOIN_PHASE_INSTANCE_COUNT:
        if (word_at(instruction->words, 0) > MOST_PHASE_INSTANCES || writer->in_function ||
            !writer_in_patch_phase(writer))
            writer_refuse(writer, "%u instances of this phase", word_at(instruction->words, 0));
        else
            writer->phase_instances = word_at(instruction->words, 0);
        return true;
    case OP_LABEL:
        flow_end_function(writer);
        begin_function(writer, subroutine_name(writer, instruction->operands));
        return true;
    default:
        return false;
    }
}

static void open_block(Writer *writer)
{
    Opcode opcode = writer->instruction->opcode;

    if (writer->depth == DEEPEST_NESTING) {
        writer_refuse(writer, "blocks nested more than %d deep", DEEPEST_NESTING);
        return;
    }
    writer->blocks[writer->depth++] = opcode;
    if (opcode == OP_IF)
        writer_line(writer, "[branch] if (%s) {", condition(writer));
    else if (opcode == OP_SWITCH)
        writer_line(writer, "switch (%s) {", operand_read(writer, 0, lanes_first(1)));
    else
        writer_line(writer, "[loop] while (true) {");
}

static bool is_directly_in(Writer *writer, Opcode block, Opcode or_block)
{
    if (writer->depth && (writer->blocks[writer->depth - 1] == block ||
                          writer->blocks[writer->depth - 1] == or_block))
        return true;
    writer_refuse(writer, "blocks that do not nest");
    return false;
}

static void close_block(Writer *writer)
{
    Opcode opcode = writer->instruction->opcode;
    Opcode block = opcode == OP_ENDIF ? OP_IF : opcode == OP_ENDLOOP ? OP_LOOP : OP_SWITCH;

    if (is_directly_in(writer, block, opcode == OP_ENDIF ? OP_ELSE : block))
        writer->depth--;
    /* A label needs a statement after it. The first instruction closes no block. */
    if (!writer->refused &&
        (writer->instruction[-1].opcode == OP_CASE || writer->instruction[-1].opcode == OP_DEFAULT))
        writer_line(writer, "break;");
    writer_line(writer, "}");
}

static void write_else(Writer *writer)
{
    if (is_directly_in(writer, OP_IF, OP_IF))
        writer->blocks[writer->depth - 1] = OP_ELSE;
    writer_line(writer, "} else {");
}

static void write_case(Writer *writer)
{
    const Instruction *instruction = writer->instruction;

    is_directly_in(writer, OP_SWITCH, OP_SWITCH);
    if (instruction->opcode == OP_DEFAULT)
        writer_line(writer, "default:");
    else if (instruction->operands->file == FILE_IMMEDIATE32)
        writer_line(writer, "case %uu:", instruction->operands->values[0]);
    else
        writer_refuse(writer, "a case that is no constant");
}

static void write_statement(Writer *writer, const char *statement)
{
    if (opcode_operands(writer->instruction->opcode)[0] == 'u')
        writer_line(writer, "if (%s) %s", condition(writer), statement);
    else
        writer_line(writer, "%s", statement);
}

static void write_call(Writer *writer)
{
    const Operand *label = &writer->instruction->operands[writer->instruction->opcode == OP_CALLC];

    write_statement(writer, writer_format(writer, "%s(%s);", subroutine_name(writer, label),
                                          entry_parameters(writer, false)));
}

static void write_stream_output(Writer *writer)
{
    const Instruction *instruction = writer->instruction;
    Opcode opcode = instruction->opcode;
    uint32_t stream = *opcode_operands(opcode) ? instruction->operands->indices[0].offset : 0;

    writer_require_stage(writer, STAGE_GEOMETRY);
    if (stream >= writer->stream_count)
        writer_refuse(writer, "stream %u, which has no outputs", stream);
    if (opcode != OP_CUT && opcode != OP_CUT_STREAM) {
        writer_line(writer, "{");
        signatures_write_output(writer, SIGNATURE_OUTPUT, stream);
        writer_line(writer, "stream%u.Append(output);", stream);
        writer_line(writer, "}");
    }
    if (opcode != OP_EMIT && opcode != OP_EMIT_STREAM)
        writer_line(writer, "stream%u.RestartStrip();", stream);
}

bool flow_write(Writer *writer)
{
    static void (*const writers[OP_COUNT])(Writer *) = {
        [OP_IF] = open_block,
        [OP_LOOP] = open_block,
        [OP_SWITCH] = open_block,
        [OP_ENDIF] = close_block,
        [OP_ENDLOOP] = close_block,
        [OP_ENDSWITCH] = close_block,
        [OP_ELSE] = write_else,
        [OP_CASE] = write_case,
        [OP_DEFAULT] = write_case,
        [OP_CALL] = write_call,
        [OP_CALLC] = write_call,
        [OP_EMIT] = write_stream_output,
        [OP_EMIT_STREAM] = write_stream_output,
        [OP_CUT] = write_stream_output,
        [OP_CUT_STREAM] = write_stream_output,
        [OP_EMIT_THEN_CUT] = write_stream_output,
        [OP_EMIT_THEN_CUT_STREAM] = write_stream_output,
    };
    Opcode opcode = writer->instruction->opcode;

    if (jumps[opcode])
        write_statement(writer, jumps[opcode]);
    else if (writers[opcode])
        writers[opcode](writer);
    return jumps[opcode] || writers[opcode];
}
