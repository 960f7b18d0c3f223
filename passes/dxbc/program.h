/* The instruction decoder: turns the code part of a DXBC container into an array of instructions.
 * A Program starts as {}, owns its instructions, and borrows the container's bytes. */
#pragma once

#include "passes/dxbc/container.h"

typedef enum {
    STAGE_PIXEL,
    STAGE_VERTEX,
    STAGE_GEOMETRY,
    STAGE_HULL,
    STAGE_DOMAIN,
    STAGE_COMPUTE,
    STAGE_COUNT,
} ProgramStage;

typedef enum {
#define OPCODE(number, name, operands) OP_##name = (number),
#include "passes/dxbc/opcodes.def"
#undef OPCODE
    OP_COUNT,
} Opcode;

typedef enum {
    FILE_TEMP,
    FILE_INPUT,
    FILE_OUTPUT,
    FILE_INDEXABLE_TEMP,
    FILE_IMMEDIATE32,
    FILE_IMMEDIATE64,
    FILE_SAMPLER,
    FILE_RESOURCE,
    FILE_CONSTANT_BUFFER,
    FILE_IMMEDIATE_CONSTANTS,
    FILE_LABEL,
    FILE_PRIMITIVE_ID,
    FILE_DEPTH,
    FILE_NULL,
    FILE_RASTERIZER,
    FILE_OUTPUT_COVERAGE,
    FILE_STREAM,
    FILE_OUTPUT_POINT_ID = 22,
    FILE_FORK_INSTANCE,
    FILE_JOIN_INSTANCE,
    FILE_INPUT_POINT,
    FILE_OUTPUT_POINT,
    FILE_PATCH_CONSTANT,
    FILE_DOMAIN_POINT,
    FILE_UAV = 30,
    FILE_SHARED,
    FILE_THREAD_ID,
    FILE_GROUP_ID,
    FILE_THREAD_IN_GROUP,
    FILE_INPUT_COVERAGE,
    FILE_THREAD_INDEX,
    FILE_GS_INSTANCE,
    FILE_DEPTH_GREATER,
    FILE_DEPTH_LESS,
    FILE_CYCLE_COUNTER,
    FILE_STENCIL_REF,
    FILE_INNER_COVERAGE,
    FILE_COUNT,
} RegisterFile;

typedef struct Operand Operand;

typedef struct {
    uint32_t offset;
    Operand *relative; /* added to the offset; or NULL */
} OperandIndex;

struct Operand {
    RegisterFile file;
    uint8_t mask;       /* the components written */
    uint8_t swizzle[4]; /* the components read */
    bool negate, absolute, non_uniform;
    uint8_t index_count;
    OperandIndex indices[3];
    uint32_t values[4]; /* of an immediate */
};

typedef struct {
    Opcode opcode;
    uint32_t token; /* the first word, for instruction_bits */
    int texel_offset[3];
    Operand *operands; /* as many as opcode_operands has letters */
    Bytes words;       /* what follows the operands, for word_at */
} Instruction;

typedef struct {
    ProgramStage stage;
    unsigned major, minor; /* the shader model */
    Instruction *instructions;
    size_t count;
} Program;

/* Free the program either way. */
bool program_decode(Program *program, const Container *container, Result *result);
void program_free(Program *program);

/* From shader model 5.1 on, a resource operand names a range and then a register in it. */
bool program_has_ranges(const Program *program);

/* "pixel", "vertex" and so on. */
const char *program_stage_name(ProgramStage stage);
const char *opcode_name(Opcode opcode);
/* A letter for each operand; opcodes.def explains them. */
const char *opcode_operands(Opcode opcode);

/* A field of the instruction's first word. Most opcodes keep their own from bit CONTROL_BIT on. */
uint32_t instruction_bits(const Instruction *instruction, unsigned first, unsigned count);

enum {
    CONTROL_BIT = 11,
};
