/* Spells operands: as expressions to read, and as assignments to write. */

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "passes/dxbc/hlsl/writer.h"

enum {
    SATURATE_BIT = 13,
    PRECISE_BIT = 19,
    MOST_POINTS = 32,
};

const char *operand_index(Writer *writer, const Operand *operand, unsigned which, uint32_t base,
                          uint64_t limit)
{
    const OperandIndex *index = &operand->indices[which];
    uint32_t offset = index->offset - base;

    if (which >= operand->index_count)
        return writer_refuse(writer, "an operand that lacks an index");
    if (!index->relative)
        return offset < limit ? writer_format(writer, "%u", offset)
                              : writer_refuse(writer, "index %u, which is outside its declaration",
                                              index->offset);

    const char *relative = operand_read_as(writer, index->relative, 'u', lanes_first(1));
    return offset ? writer_format(writer, "%s + %uu", relative, offset) : relative;
}

static const char *temp(Writer *writer, const Operand *operand)
{
    if (operand->indices[0].relative)
        return writer_refuse(writer, "an indexed temporary that is not an array");
    return writer_format(writer, "r%s", operand_index(writer, operand, 0, 0, writer->temp_count));
}

static const char *indexable_temp(Writer *writer, const Operand *operand)
{
    const Instruction *declaration = registers_array(writer, operand);
    uint32_t count = declaration ? word_at(declaration->words, 1) : 0;

    return writer_format(writer, "x%u_%u[%s]", operand->indices[0].offset, writer->phase,
                         operand_index(writer, operand, 1, 0, count));
}

static const char *output(Writer *writer, const Operand *operand)
{
    bool is_patch = writer_in_patch_phase(writer);
    uint32_t count =
        signatures_row_count(writer, is_patch ? SIGNATURE_PATCH_CONSTANT : SIGNATURE_OUTPUT);

    return writer_format(writer, "%c[%s]", is_patch ? 'p' : 'o',
                         operand_index(writer, operand, 0, 0, count));
}

static const char *constant(Writer *writer, const Operand *operand)
{
    Resource buffer = resources_find(writer, operand);
    uint32_t count = buffer.stride ? buffer.stride / 16 : MOST_VECTORS;

    return writer_format(
        writer, "%s.v[%s]", buffer.name,
        operand_index(writer, operand, program_has_ranges(writer->program) ? 2 : 1, 0, count));
}

static const char *immediate_constant(Writer *writer, const Operand *operand)
{
    if (!writer->declared[FILE_IMMEDIATE_CONSTANTS])
        return writer_refuse(writer, "an immediate constant buffer that is not declared");
    return writer_format(writer, "icb[min(%s, %uu)]",
                         operand_index(writer, operand, 0, 0, UINT64_MAX),
                         writer->immediate_vectors);
}

/* The uint4 that holds the register. */
static const char *variable(Writer *writer, const Operand *operand)
{
    static const char *(*const spellers[FILE_COUNT])(Writer *, const Operand *) = {
        [FILE_TEMP] = temp,
        [FILE_INDEXABLE_TEMP] = indexable_temp,
        [FILE_OUTPUT] = output,
        [FILE_PATCH_CONSTANT] = output, /* a join phase reads what the fork phases wrote */
        [FILE_CONSTANT_BUFFER] = constant,
        [FILE_IMMEDIATE_CONSTANTS] = immediate_constant,
    };

    if (spellers[operand->file])
        return spellers[operand->file](writer, operand);
    if (writer->declared[operand->file])
        return registers_special_name(operand->file);
    if (operand->file == FILE_CYCLE_COUNTER)
        return writer_refuse(writer, "the cycle counter");
    return writer_refuse(writer, "a register of type %u here", operand->file);
}

static const char *read_signature(Writer *writer, const Operand *operand, SignatureKind kind,
                                  const char *name, Lanes components)
{
    if (operand->index_count == 2)
        name = writer_format(writer, "%s[%s]", name,
                             operand_index(writer, operand, 0, 0, MOST_POINTS));
    return signatures_read(writer, kind, name, operand, components);
}

static const char *literal(Writer *writer, char type, uint32_t bits)
{
    float number;

    memcpy(&number, &bits, sizeof(number));
    if (type == 'f' && (isnormal(number) || !bits))
        return writer_format(writer, number < 0 ? "(%#.9gf)" : "%#.9gf", number);
    return writer_from_bits(writer, type,
                            writer_format(writer, bits > 0xffff ? "0x%xu" : "%uu", bits));
}

static const char *read_immediate(Writer *writer, const Operand *operand, char type,
                                  Lanes components)
{
    const char *list = "";

    for (unsigned i = 0; i < components.count; i++)
        list = writer_join(writer, list, literal(writer, type, operand->values[components.at[i]]));
    if (components.count == 1)
        return list;
    return writer_format(writer, "%s(%s)", writer_type(writer, type, components.count), list);
}

static const char *read_words(Writer *writer, const Operand *operand, char type, Lanes lanes)
{
    Lanes components = lanes_swizzled(operand, lanes);
    const char *bits;

    if (operand->file == FILE_IMMEDIATE32 || operand->file == FILE_IMMEDIATE64)
        return read_immediate(writer, operand, type, components);
    if (operand->file == FILE_INPUT || operand->file == FILE_INPUT_POINT)
        bits = read_signature(writer, operand, SIGNATURE_INPUT, "input", components);
    else if (operand->file == FILE_OUTPUT_POINT)
        bits = read_signature(writer, operand, SIGNATURE_OUTPUT, "points", components);
    else if (operand->file == FILE_PATCH_CONSTANT && writer->program->stage == STAGE_DOMAIN)
        bits = read_signature(writer, operand, SIGNATURE_PATCH_CONSTANT, "patch", components);
    else
        bits = writer_format(writer, "%s.%s", variable(writer, operand),
                             lanes_letters(writer, components));
    return writer_from_bits(writer, type, bits);
}

static const char *read_doubles(Writer *writer, const Operand *operand, Lanes low)
{
    Lanes high = low;

    for (unsigned i = 0; i < high.count; i++)
        high.at[i] |= 1;
    return writer_format(writer, "asdouble(%s, %s)", read_words(writer, operand, 'u', low),
                         read_words(writer, operand, 'u', high));
}

const char *operand_modify(Writer *writer, const Operand *operand, char type, const char *value)
{
    if (operand->absolute && type != 'f' && type != 'd')
        return writer_refuse(writer, "the absolute value of an integer operand");
    if (operand->absolute)
        value = writer_format(writer, "abs(%s)", value);
    if (!operand->negate)
        return value;
    /* DXC assumes that a signed negation does not overflow. */
    return writer_format(writer, type == 'i' ? "asint(-asuint(%s))" : "(-%s)", value);
}

const char *operand_read_as(Writer *writer, const Operand *operand, char type, Lanes lanes)
{
    if (type == 'b' && (operand->negate || operand->absolute))
        return writer_format(writer, "asuint(%s)", operand_read_as(writer, operand, 'f', lanes));
    return operand_modify(writer, operand, type,
                          type == 'd' ? read_doubles(writer, operand, lanes)
                                      : read_words(writer, operand, type, lanes));
}

const char *operand_read(Writer *writer, unsigned which, Lanes lanes)
{
    const Instruction *instruction = writer->instruction;

    return operand_read_as(writer, &instruction->operands[which],
                           opcode_operands(instruction->opcode)[which], lanes);
}

static bool is_precise(const Writer *writer)
{
    const char *types = opcode_operands(writer->instruction->opcode);
    bool may_refactor = writer->interface->state[STATE_GLOBAL_FLAGS] & GLOBAL_REFACTORING_ALLOWED;
    /* Otherwise DXC assumes that there is no NaN, and takes `x != x` for false. */
    bool compares_floats = strchr("UI", types[0]) && (types[1] == 'd' || strstr(types, "ff"));

    return instruction_bits(writer->instruction, PRECISE_BIT, 4) || compares_floats ||
           (!may_refactor && strpbrk(types, "fd"));
}

static const char *saturated(Writer *writer, char type, const char *value)
{
    if (type == 'f' || type == 'd')
        return writer_format(writer, "saturate(%s)", value);
    return writer_format(writer, "asuint(saturate(asfloat(%s)))", value);
}

void operand_write(Writer *writer, unsigned which, char type, const char *value)
{
    const Operand *operand = &writer->instruction->operands[which];
    char letter = opcode_operands(writer->instruction->opcode)[which];
    Lanes lanes = lanes_of_mask(operand->mask);
    bool precise = is_precise(writer);

    if (operand->file == FILE_NULL || !lanes.count)
        return;
    type = (char)tolower(type);
    if (instruction_bits(writer->instruction, SATURATE_BIT, 1) && strchr("FDBV", letter))
        value = saturated(writer, type, value);
    if (precise) {
        writer_line(writer, "{");
        writer_line(writer, "precise %s exact = %s;",
                    writer_type(writer, type, type == 'd' ? lanes.count / 2 : lanes.count), value);
        value = "exact";
    }
    if (type == 'd')
        value = writer_format(writer, "dxbc_split%u(%s)", lanes.count / 2, value);
    else if (type == 'f' || type == 'i')
        value = writer_format(writer, "asuint(%s)", value);
    writer_line(writer, "%s.%s = %s;", variable(writer, operand), lanes_letters(writer, lanes),
                value);
    if (precise)
        writer_line(writer, "}");
}

void operand_write_fetched(Writer *writer, const Operand *resource, const char *value)
{
    Lanes lanes = lanes_swizzled(resource, lanes_of_mask(writer->instruction->operands->mask));

    if (writer->instruction->operands->file == FILE_NULL || !lanes.count)
        writer_line(writer, "%s;", value); /* for the status beside it */
    else
        operand_write(writer, 0, 'u',
                      writer_format(writer, "%s.%s", value, lanes_letters(writer, lanes)));
}
