/* Declares the signatures as structs, and moves values between their members and registers. */

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "passes/dxbc/hlsl/writer.h"

enum {
    NAME_IS_FRONT_FACE = 9,
    NAME_FIRST_TESSELLATION_FACTOR = 11,
    NAME_LAST_TESSELLATION_FACTOR = 16,
    INTERPOLATION_CONSTANT = 1,
};

static const char *const interpolations[] = {
    "",          "nointerpolation ",      "linear ",
    "centroid ", "noperspective ",        "noperspective centroid ",
    "sample ",   "noperspective sample ",
};

static const char *const reduced_types[] = {
    [PRECISION_FLOAT16] = "min16float",
    [PRECISION_FLOAT10] = "min16float",
    [PRECISION_INT16] = "min16int",
    [PRECISION_UINT16] = "min16uint",
};

static const char *const evaluators[OP_COUNT] = {
    [OP_EVAL_CENTROID] = "EvaluateAttributeCentroid",
    [OP_EVAL_SAMPLE_INDEX] = "EvaluateAttributeAtSample",
    [OP_EVAL_SNAPPED] = "EvaluateAttributeSnapped",
};

static char type_letter(const SignatureElement *element)
{
    return element->type == COMPONENT_FLOAT ? 'f' : element->type == COMPONENT_INT ? 'i' : 'u';
}

/* HLSL has the factors of one name only as one array. */
static bool is_factor(const SignatureElement *element)
{
    return element->system_value >= NAME_FIRST_TESSELLATION_FACTOR &&
           element->system_value <= NAME_LAST_TESSELLATION_FACTOR;
}

static const char *struct_name(Writer *writer, SignatureKind kind, uint32_t stream)
{
    static const char *const names[] = {"Input", "Output", "Patch"};

    return stream ? writer_format(writer, "%s%u", names[kind], stream) : names[kind];
}

static const char *member_name(Writer *writer, const SignatureElement *element)
{
    return writer_format(writer, is_factor(element) ? "%s[%u]" : "%s%u", element->name,
                         element->index);
}

static const char *member_type(Writer *writer, const SignatureElement *element)
{
    unsigned width = lanes_of_mask(element->mask).count;

    if (element->system_value == NAME_IS_FRONT_FACE)
        return "bool";
    if (element->precision == PRECISION_FULL)
        return writer_type(writer, type_letter(element), width);
    if (element->precision >= COUNT_OF(reduced_types) || !reduced_types[element->precision])
        return writer_refuse(writer, "minimum precision %u", element->precision);
    return width == 1 ? reduced_types[element->precision]
                      : writer_format(writer, "%s%u", reduced_types[element->precision], width);
}

/* The elements of a row must agree, though DXBC records a mode only where a pixel shader reads. */
static const char *member_interpolation(Writer *writer, const Signature *signature,
                                        const SignatureElement *element)
{
    unsigned mode = element->interpolation;

    for (size_t i = 0; !element->interpolation && i < signature->count; i++) {
        const SignatureElement *other = &signature->elements[i];

        if (other->row != element->row || other->stream != element->stream ||
            other->row == SIGNATURE_NO_ROW)
            continue;
        if (other->interpolation)
            mode = other->interpolation;
        else if (!mode && other->type != COMPONENT_FLOAT && element->type == COMPONENT_FLOAT)
            mode = INTERPOLATION_CONSTANT;
    }
    return mode < COUNT_OF(interpolations) ? interpolations[mode]
                                           : writer_refuse(writer, "interpolation mode %u", mode);
}

/* A final digit would be read as part of the index. */
static bool is_semantic(const char *name)
{
    size_t length = strlen(name);

    for (size_t i = 0; i < length; i++)
        if (!isascii(name[i]) || !(isalnum(name[i]) || name[i] == '_'))
            return false;
    return length && !isdigit(name[0]) && !isdigit(name[length - 1]);
}

static void check_element(Writer *writer, SignatureKind kind, size_t which)
{
    const SignatureElement *element = &writer->interface->signatures[kind].elements[which];
    unsigned from_first = element->mask >> lanes_of_mask(element->mask).at[0];

    if (!is_semantic(element->name))
        writer_refuse(writer, "the name of %s %zu, which is no HLSL semantic",
                      signature_kind_name(kind), which);
    else if (element->type < COMPONENT_UINT || element->type > COMPONENT_FLOAT ||
             from_first & (from_first + 1))
        writer_refuse(writer, "the type or the mask of %s%u", element->name, element->index);
    /* A geometry shader takes this one as a parameter of its own. */
    if (kind == SIGNATURE_INPUT && element->row == SIGNATURE_NO_ROW &&
        strcasecmp(element->name, "SV_PrimitiveID") == 0)
        writer->declared[FILE_PRIMITIVE_ID] = true;
}

void signatures_check(Writer *writer)
{
    for (SignatureKind kind = 0; kind < SIGNATURE_KIND_COUNT; kind++)
        for (size_t i = 0; i < writer->interface->signatures[kind].count; i++)
            check_element(writer, kind, i);
}

static void write_member(Writer *writer, SignatureKind kind, const SignatureElement *element)
{
    const Signature *signature = &writer->interface->signatures[kind];
    unsigned count = 0;

    if (kind == SIGNATURE_INPUT && element->row == SIGNATURE_NO_ROW)
        return;
    if (!is_factor(element)) {
        const char *member = member_name(writer, element);

        writer_line(writer, "%s%s %s : %s;",
                    kind == SIGNATURE_PATCH_CONSTANT
                        ? ""
                        : member_interpolation(writer, signature, element),
                    member_type(writer, element), member, member);
    } else if (element->index == 0) {
        for (size_t i = 0; i < signature->count; i++)
            count += strcasecmp(signature->elements[i].name, element->name) == 0;
        writer_line(writer, "float %s[%u] : %s;", element->name, count, element->name);
    }
}

uint32_t signatures_row_count(const Writer *writer, SignatureKind kind)
{
    const Signature *signature = &writer->interface->signatures[kind];
    uint32_t count = 0;

    for (size_t i = 0; i < signature->count; i++)
        if (signature->elements[i].row != SIGNATURE_NO_ROW && signature->elements[i].row >= count)
            count = signature->elements[i].row + 1;
    return count;
}

static const SignatureElement *element_at(const Signature *signature, uint32_t row,
                                          unsigned component)
{
    for (size_t i = 0; i < signature->count; i++)
        if (signature->elements[i].row == row && signature->elements[i].mask >> component & 1)
            return &signature->elements[i];
    return NULL;
}

/* Under an eval instruction, the member is interpolated anew. */
static const char *read_member(Writer *writer, const char *variable,
                               const SignatureElement *element, Lanes components,
                               const char *evaluation)
{
    const char *value = writer_format(writer, "%s.%s", variable, member_name(writer, element));

    if (evaluation && element->interpolation > INTERPOLATION_CONSTANT &&
        strcasecmp(element->name, "SV_Position") != 0)
        value = writer_format(writer, "%s(%s%s)", evaluators[writer->instruction->opcode], value,
                              evaluation);
    for (unsigned i = 0; i < components.count; i++)
        components.at[i] -= lanes_of_mask(element->mask).at[0];
    value = writer_format(writer, "%s.%s", value, lanes_letters(writer, components));
    if (element->system_value == NAME_IS_FRONT_FACE)
        return writer_format(writer, "select(%s, ~0u, 0u)", value);
    if (element->precision != PRECISION_FULL)
        value = writer_format(writer, "(%s)%s",
                              writer_type(writer, type_letter(element), components.count), value);
    return writer_format(writer, "asuint(%s)", value);
}

static const char *read_row(Writer *writer, SignatureKind kind, const char *variable, uint32_t row,
                            Lanes components, const char *evaluation)
{
    const Signature *signature = &writer->interface->signatures[kind];
    const char *list = "";

    for (unsigned i = 0; i < components.count;) {
        const SignatureElement *element = element_at(signature, row, components.at[i]);
        Lanes run = {1, {components.at[i++]}};

        /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): a count is at most 4 */
        while (element && i < components.count && element->mask >> components.at[i] & 1)
            run.at[run.count++] = components.at[i++];
        list = writer_join(
            writer, list, element ? read_member(writer, variable, element, run, evaluation) : "0u");
        if (run.count == components.count)
            return list;
    }
    return writer_format(writer, "uint%u(%s)", components.count, list);
}

static void write_rows(Writer *writer, SignatureKind kind, const char *variable,
                       const char *evaluation)
{
    uint32_t count = signatures_row_count(writer, kind);

    writer_line(writer, "uint4 rows[%u] = {", count);
    for (uint32_t row = 0; row < count; row++)
        writer_line(writer, "%s,",
                    read_row(writer, kind, variable, row, lanes_first(4), evaluation));
    writer_line(writer, "};");
}

static const char *row_index(Writer *writer, SignatureKind kind, const Operand *operand)
{
    return operand_index(writer, operand, operand->index_count == 2, 0,
                         signatures_row_count(writer, kind));
}

const char *signatures_read(Writer *writer, SignatureKind kind, const char *variable,
                            const Operand *operand, Lanes components)
{
    const OperandIndex *row = &operand->indices[operand->index_count == 2];
    const char *index = row_index(writer, kind, operand);

    if (!row->relative)
        return read_row(writer, kind, variable, row->offset, components, NULL);
    writer->rows_indexed[kind] = true;
    return writer_format(writer, "row_of_%s(%s, %s).%s", struct_name(writer, kind, 0), variable,
                         index, lanes_letters(writer, components));
}

bool signatures_write_evaluation(Writer *writer)
{
    const Instruction *instruction = writer->instruction;
    const char *arguments = "", *value;

    if (!evaluators[instruction->opcode])
        return false;

    const Operand *input = &instruction->operands[1];
    Lanes components = lanes_swizzled(input, lanes_of_mask(instruction->operands->mask));
    const char *index = row_index(writer, SIGNATURE_INPUT, input);
    writer_require_stage(writer, STAGE_PIXEL);
    if (input->file != FILE_INPUT)
        writer_refuse(writer, "the evaluation of what is no input");
    if (instruction->opcode != OP_EVAL_CENTROID)
        arguments = writer_format(
            writer, ", %s",
            operand_read(writer, 2, lanes_first(instruction->opcode == OP_EVAL_SNAPPED ? 2 : 1)));

    writer_line(writer, "{");
    if (input->indices[0].relative) {
        write_rows(writer, SIGNATURE_INPUT, "input", arguments);
        value = writer_format(writer, "rows[%s].%s", index, lanes_letters(writer, components));
    } else {
        value = read_row(writer, SIGNATURE_INPUT, "input", input->indices[0].offset, components,
                         arguments);
    }
    operand_write(writer, 0, 'f',
                  operand_modify(writer, input, 'f', writer_from_bits(writer, 'f', value)));
    writer_line(writer, "}");
    return true;
}

static void write_struct(Writer *writer, SignatureKind kind, uint32_t stream)
{
    const Signature *signature = &writer->interface->signatures[kind];
    const char *name = struct_name(writer, kind, stream);

    writer_line(writer, "struct %s {", name);
    for (size_t i = 0; i < signature->count; i++)
        if (signature->elements[i].stream == stream)
            write_member(writer, kind, &signature->elements[i]);
    writer_line(writer, "};");
    if (writer->rows_indexed[kind] && !stream) {
        writer_line(writer, "uint4 row_of_%s(%s values, uint row) {", name, name);
        write_rows(writer, kind, "values", NULL);
        writer_line(writer, "return rows[row];");
        writer_line(writer, "}");
    }
}

void signatures_write_structs(Writer *writer)
{
    ProgramStage stage = writer->program->stage;

    if (stage == STAGE_COMPUTE)
        return;
    write_struct(writer, SIGNATURE_INPUT, 0);
    for (uint32_t stream = 0; stream < writer->stream_count; stream++)
        write_struct(writer, SIGNATURE_OUTPUT, stream);
    if (stage == STAGE_HULL || stage == STAGE_DOMAIN)
        write_struct(writer, SIGNATURE_PATCH_CONSTANT, 0);
}

void signatures_write_output(Writer *writer, SignatureKind kind, uint32_t stream)
{
    const Signature *signature = &writer->interface->signatures[kind];

    writer_line(writer, "%s output;", struct_name(writer, kind, stream));
    for (size_t i = 0; i < signature->count; i++) {
        const SignatureElement *element = &signature->elements[i];

        if (element->stream != stream)
            continue;

        const char *row = element->row == SIGNATURE_NO_ROW
                              ? registers_special_output(writer, element->name)
                              : writer_format(writer, "%c[%u]",
                                              kind == SIGNATURE_OUTPUT ? 'o' : 'p', element->row);
        const char *bits = writer_format(writer, "%s.%s", row,
                                         lanes_letters(writer, lanes_of_mask(element->mask)));
        writer_line(writer, "output.%s = (%s)%s;", member_name(writer, element),
                    member_type(writer, element),
                    writer_from_bits(writer, type_letter(element), bits));
    }
}

void signatures_write_pass_through(Writer *writer)
{
    for (uint32_t row = 0; row < signatures_row_count(writer, SIGNATURE_OUTPUT); row++)
        writer_line(
            writer, "o[%u] = %s;", row,
            read_row(writer, SIGNATURE_INPUT, "input[point_id.x]", row, lanes_first(4), NULL));
}
