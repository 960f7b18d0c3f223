#include "passes/dxbc/program.h"

#include <string.h>

enum {
    MOST_INSTRUCTIONS = 1 << 20,
    DEEPEST_INDEX = 4,
    EXTENDED_BIT = 31,
    EXTENSION_TEXEL_OFFSET = 1, /* of an opcode */
    EXTENSION_MODIFIER = 1,     /* of an operand */
};

typedef enum {
    COMPONENTS_NONE,
    COMPONENTS_ONE,
    COMPONENTS_FOUR,
} Components;

typedef enum {
    SELECT_MASK,
    SELECT_SWIZZLE,
    SELECT_ONE,
} Selection;

typedef enum {
    INDEX_IMMEDIATE = 0,
    INDEX_RELATIVE = 2,
    INDEX_SUM = 3,
} IndexForm;

/* The words of one instruction. Reading past them yields zeros and sets `fault`. */
typedef struct {
    Bytes rest;
    const char *fault;
} Reader;

static const struct {
    const char *name, *operands;
} opcodes[OP_COUNT] = {
#define OPCODE(number, name, operands) [number] = {#name, operands},
#include "passes/dxbc/opcodes.def"
#undef OPCODE
};

const char *opcode_name(Opcode opcode)
{
    return opcodes[opcode].name;
}

const char *opcode_operands(Opcode opcode)
{
    return opcodes[opcode].operands;
}

const char *program_stage_name(ProgramStage stage)
{
    static const char *const names[] = {"pixel", "vertex", "geometry", "hull", "domain", "compute"};

    return names[stage];
}

bool program_has_ranges(const Program *program)
{
    return program->major == 5 && program->minor == 1;
}

static uint32_t bits_of(uint32_t word, unsigned first, unsigned count)
{
    return word >> first & ((1U << count) - 1);
}

uint32_t instruction_bits(const Instruction *instruction, unsigned first, unsigned count)
{
    return bits_of(instruction->token, first, count);
}

static uint32_t take_word(Reader *reader)
{
    uint32_t word = word_at(reader->rest, 0);

    if (reader->rest.size < 4)
        reader->fault = "is shorter than its operands";
    reader->rest = bytes_skip(reader->rest, 4);
    return word;
}

static void decode_components(Reader *reader, uint32_t token, Operand *operand)
{
    Components components = bits_of(token, 0, 2);
    Selection selection = bits_of(token, 2, 2);

    operand->mask = 1;
    if (components < COMPONENTS_FOUR)
        return;
    if (components > COMPONENTS_FOUR || selection > SELECT_ONE)
        reader->fault = "selects components in an unknown way";
    for (unsigned i = 0; i < 4; i++)
        operand->swizzle[i] = selection == SELECT_MASK
                                  ? i
                                  : bits_of(token, selection == SELECT_SWIZZLE ? 4 + 2 * i : 4, 2);
    if (selection == SELECT_ONE)
        operand->mask = 1U << operand->swizzle[0];
    else
        operand->mask = selection == SELECT_MASK ? bits_of(token, 4, 4) : 0xf;
}

static void decode_immediate(Reader *reader, uint32_t token, Operand *operand)
{
    unsigned count = operand->file == FILE_IMMEDIATE64 ? 2 : 1;

    if (bits_of(token, 0, 2) == COMPONENTS_FOUR)
        count = 4;
    for (unsigned i = 0; i < 4; i++) {
        operand->values[i] = i < count ? take_word(reader) : operand->values[i - count];
        operand->swizzle[i] = i;
    }
}

static void decode_operand(Reader *reader, Operand *operand, unsigned depth)
{
    uint32_t token = take_word(reader);

    if (bits_of(token, 12, 8) >= FILE_COUNT || depth > DEEPEST_INDEX) {
        reader->fault = depth > DEEPEST_INDEX ? "nests indices too deeply"
                                              : "names an unknown kind of register";
        return;
    }
    operand->file = bits_of(token, 12, 8);
    decode_components(reader, token, operand);
    for (uint32_t extension = token; bits_of(extension, EXTENDED_BIT, 1);) {
        extension = take_word(reader);
        if (bits_of(extension, 0, 6) == EXTENSION_MODIFIER) {
            operand->negate = bits_of(extension, 6, 1);
            operand->absolute = bits_of(extension, 7, 1);
            operand->non_uniform = bits_of(extension, 17, 1);
        }
    }
    if (operand->file == FILE_IMMEDIATE32 || operand->file == FILE_IMMEDIATE64)
        decode_immediate(reader, token, operand);

    operand->index_count = bits_of(token, 20, 2);
    for (unsigned i = 0; i < operand->index_count && !reader->fault; i++) {
        OperandIndex *index = &operand->indices[i];
        IndexForm form = bits_of(token, 22 + 3 * i, 3);

        if (form != INDEX_IMMEDIATE && form != INDEX_RELATIVE && form != INDEX_SUM)
            reader->fault = "has an index that is not 32 bits wide";
        if (form != INDEX_RELATIVE)
            index->offset = take_word(reader);
        if (form != INDEX_IMMEDIATE) {
            index->relative = memory_zeroed(1, sizeof(Operand));
            decode_operand(reader, index->relative, depth + 1);
        }
    }
}

static void decode_operands(Reader *reader, Instruction *instruction)
{
    size_t count = strlen(opcode_operands(instruction->opcode));

    for (uint32_t extension = instruction->token; bits_of(extension, EXTENDED_BIT, 1);) {
        extension = take_word(reader);
        if (bits_of(extension, 0, 6) == EXTENSION_TEXEL_OFFSET)
            for (unsigned i = 0; i < 3; i++)
                instruction->texel_offset[i] = (int)(bits_of(extension, 9 + 4 * i, 4) ^ 8) - 8;
    }
    instruction->operands = memory_zeroed(count, sizeof(Operand));
    for (size_t i = 0; i < count && !reader->fault; i++)
        decode_operand(reader, &instruction->operands[i], 0);
}

/* Takes one instruction off the front of *code. */
static bool decode_instruction(Program *program, Bytes *code, Result *result)
{
    uint32_t token = word_at(*code, 0), opcode = bits_of(token, 0, CONTROL_BIT);
    size_t length = bits_of(token, 24, 7), header = 1;

    if (opcode >= OP_COUNT || !opcodes[opcode].name)
        return container_corrupt(result, "instruction %zu has the unknown opcode %u",
                                 program->count, opcode);
    /* These can outgrow the length field, and then have a word for it. */
    if (opcode == OP_CUSTOMDATA ||
        (!length && (opcode == OP_DCL_FUNCTION_TABLE || opcode == OP_DCL_INTERFACE)))
        length = word_at(*code, header++);
    if (length < header || length > code->size / 4)
        return container_corrupt(result, "instruction %zu has a length of %zu words",
                                 program->count, length);

    Reader reader = {.rest = {code->data + 4 * header, 4 * (length - header)}};
    program->instructions =
        memory_extend(program->instructions, program->count, sizeof(Instruction));
    Instruction *instruction = &program->instructions[program->count++];
    *instruction = (Instruction){.opcode = opcode, .token = token};
    if (header == 1)
        decode_operands(&reader, instruction);
    instruction->words = reader.rest;
    *code = bytes_skip(*code, 4 * length);
    return !reader.fault || container_corrupt(result, "instruction %zu (%s) %s", program->count - 1,
                                              opcode_name(opcode), reader.fault);
}

bool program_decode(Program *program, const Container *container, Result *result)
{
    Bytes code;

    if (!container_part(container, "SHEX", &code) && !container_part(container, "SHDR", &code))
        return result_fail(result, STATUS_COMPILE_ERROR,
                           "the container holds no shader model 4 or 5 code");

    uint32_t version = word_at(code, 0), length = word_at(code, 1);
    if (length < 2 || length > code.size / 4)
        return container_corrupt(result, "%u words of code do not fit their part", length);
    program->major = bits_of(version, 4, 4);
    program->minor = bits_of(version, 0, 4);
    if (version >> 16 >= STAGE_COUNT || program->major < 4 || program->major > 5 ||
        program->minor > 1)
        return result_fail(result, STATUS_COMPILE_ERROR,
                           "program type %u of shader model %u.%u is not supported", version >> 16,
                           program->major, program->minor);
    program->stage = version >> 16;

    for (code = bytes_skip((Bytes){code.data, 4 * (size_t)length}, 8); code.size;) {
        if (program->count == MOST_INSTRUCTIONS)
            return result_fail(result, STATUS_LIMIT, "the shader has more than %d instructions",
                               MOST_INSTRUCTIONS);
        if (!decode_instruction(program, &code, result))
            return false;
    }
    return true;
}

static void free_operands(Operand *operands, size_t count)
{
    for (size_t i = 0; operands && i < count; i++)
        for (unsigned k = 0; k < operands[i].index_count; k++)
            free_operands(operands[i].indices[k].relative, 1);
    free(operands);
}

void program_free(Program *program)
{
    for (size_t i = 0; i < program->count; i++)
        free_operands(program->instructions[i].operands,
                      strlen(opcode_operands(program->instructions[i].opcode)));
    free(program->instructions);
    *program = (Program){};
}
