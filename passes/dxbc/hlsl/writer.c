#include "passes/dxbc/hlsl/writer.h"

#include <ctype.h>
#include <string.h>

const char *writer_format(Writer *writer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    string_list_adopt(&writer->strings, text);
    return text;
}

const char *writer_join(Writer *writer, const char *list, const char *item)
{
    return *list ? writer_format(writer, "%s, %s", list, item) : item;
}

void writer_line(Writer *writer, const char *format, ...)
{
    va_list arguments;

    if (format[0] == '}' && writer->indent)
        writer->indent--;
    for (unsigned i = 0; i < writer->indent; i++)
        buffer_append_string(writer->out, "    ");
    va_start(arguments, format);
    buffer_vprintf(writer->out, format, arguments);
    va_end(arguments);
    if (format[strlen(format) - 1] == '{')
        writer->indent++;
    buffer_append_string(writer->out, "\n");
}

const char *writer_refuse(Writer *writer, const char *format, ...)
{
    Buffer what = {};
    va_list arguments;

    if (writer->refused)
        return "0";
    va_start(arguments, format);
    buffer_vprintf(&what, format, arguments);
    va_end(arguments);
    if (writer->instruction)
        buffer_printf(&what, " (instruction %td, %s)",
                      writer->instruction - writer->program->instructions,
                      opcode_name(writer->instruction->opcode));
    writer->refused = true;
    result_fail(writer->result, STATUS_COMPILE_ERROR, "cannot convert %s", buffer_string(&what));
    buffer_free(&what);
    return "0";
}

void writer_require_stage(Writer *writer, ProgramStage stage)
{
    if (writer->program->stage != stage)
        writer_refuse(writer, "a %s shader's feature in a %s shader", program_stage_name(stage),
                      program_stage_name(writer->program->stage));
}

bool writer_in_patch_phase(const Writer *writer)
{
    return writer->phase_kind == OP_HS_FORK_PHASE || writer->phase_kind == OP_HS_JOIN_PHASE;
}

const char *writer_type(Writer *writer, char type, unsigned count)
{
    static const char *const names[128] = {['f'] = "float", ['i'] = "int", ['d'] = "double"};
    const char *name = names[tolower(type)] ? names[tolower(type)] : "uint";

    return count == 1 ? name : writer_format(writer, "%s%u", name, count);
}

const char *writer_from_bits(Writer *writer, char type, const char *bits)
{
    if (type != 'f' && type != 'i')
        return bits;
    return writer_format(writer, "as%s(%s)", writer_type(writer, type, 1), bits);
}

Lanes lanes_first(unsigned count)
{
    return (Lanes){count, {0, 1, 2, 3}};
}

Lanes lanes_of_mask(unsigned mask)
{
    Lanes lanes = {};

    for (unsigned i = 0; i < 4; i++)
        if (mask >> i & 1)
            lanes.at[lanes.count++] = i;
    return lanes;
}

Lanes lanes_swizzled(const Operand *operand, Lanes lanes)
{
    for (unsigned i = 0; i < lanes.count; i++)
        lanes.at[i] = operand->swizzle[lanes.at[i]];
    return lanes;
}

const char *lanes_letters(Writer *writer, Lanes lanes)
{
    char *letters = memory_zeroed(lanes.count + 1, 1);

    for (unsigned i = 0; i < lanes.count; i++)
        letters[i] = "xyzw"[lanes.at[i]];
    string_list_adopt(&writer->strings, letters);
    return letters;
}
