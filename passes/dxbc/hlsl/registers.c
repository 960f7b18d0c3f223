/* Declares the variables that stand for registers, other than signatures and bindings. */

#include <strings.h>

#include "passes/dxbc/hlsl/writer.h"

enum {
    MOST_SHARED_BYTES = 32768,
    CUSTOM_IMMEDIATE_CONSTANTS = 3,
    DOMAIN_TRIANGLE = 2,
};

static const struct {
    const char *name, *semantic;
    unsigned width; /* of the entry function's parameter; 0 where it is none */
} specials[FILE_COUNT] = {
    [FILE_PRIMITIVE_ID] = {"primitive_id", "SV_PrimitiveID", 1},
    [FILE_OUTPUT_POINT_ID] = {"point_id", "SV_OutputControlPointID", 1},
    [FILE_DOMAIN_POINT] = {"domain_point", "SV_DomainLocation", 2},
    [FILE_THREAD_ID] = {"thread_id", "SV_DispatchThreadID", 3},
    [FILE_GROUP_ID] = {"group_id", "SV_GroupID", 3},
    [FILE_THREAD_IN_GROUP] = {"thread_in_group", "SV_GroupThreadID", 3},
    [FILE_THREAD_INDEX] = {"thread_index", "SV_GroupIndex", 1},
    [FILE_GS_INSTANCE] = {"gs_instance", "SV_GSInstanceID", 1},
    [FILE_INPUT_COVERAGE] = {"input_coverage", "SV_Coverage", 1},
    [FILE_INNER_COVERAGE] = {"inner_coverage", "SV_InnerCoverage", 1},
    [FILE_FORK_INSTANCE] = {"fork_instance", NULL, 0},
    [FILE_JOIN_INSTANCE] = {"join_instance", NULL, 0},
    [FILE_DEPTH] = {"depth", "SV_Depth", 0},
    [FILE_DEPTH_GREATER] = {"depth_greater", "SV_DepthGreaterEqual", 0},
    [FILE_DEPTH_LESS] = {"depth_less", "SV_DepthLessEqual", 0},
    [FILE_OUTPUT_COVERAGE] = {"output_coverage", "SV_Coverage", 0},
    [FILE_STENCIL_REF] = {"stencil_ref", "SV_StencilRef", 0},
};

typedef struct {
    uint32_t file, id, phase;
} ArrayKey;

const char *registers_special_name(RegisterFile file)
{
    return specials[file].name;
}

const char *registers_special_output(Writer *writer, const char *semantic)
{
    for (RegisterFile file = 0; file < FILE_COUNT; file++)
        if (specials[file].semantic && !specials[file].width &&
            strcasecmp(specials[file].semantic, semantic) == 0) {
            writer->declared[file] = true;
            return specials[file].name;
        }
    return writer_refuse(writer, "the output %s, which has no register", semantic);
}

static void add_array(Writer *writer, RegisterFile file, uint32_t id)
{
    ArrayKey key = {file, id, writer->phase};

    if (table_put(&writer->arrays, TABLE_KEY(key), (void *)writer->instruction))
        writer_refuse(writer, "an array that is declared twice");
}

const Instruction *registers_array(Writer *writer, const Operand *operand)
{
    ArrayKey key = {operand->file, operand->indices[0].offset, writer->phase};
    const Instruction *declaration = table_get(&writer->arrays, TABLE_KEY(key));

    if (!declaration || operand->indices[0].relative)
        writer_refuse(writer, "an array that is not declared");
    return declaration;
}

static void declare_temps(Writer *writer, const Instruction *instruction)
{
    uint32_t count = word_at(instruction->words, 0);

    if (count > MOST_VECTORS)
        writer_refuse(writer, "%u temporaries", count);
    else if (count > writer->temp_count)
        writer->temp_count = count;
}

static void declare_indexable_temp(Writer *writer, const Instruction *instruction)
{
    uint32_t id = word_at(instruction->words, 0), count = word_at(instruction->words, 1);
    uint32_t width = word_at(instruction->words, 2);

    if (!count || count > MOST_VECTORS || !width || width > 4)
        writer_refuse(writer, "an array of %u temporaries with %u components", count, width);
    add_array(writer, FILE_INDEXABLE_TEMP, id);
    buffer_printf(&writer->globals, "static uint%u x%u_%u[%u];\n", width, id, writer->phase, count);
}

static void declare_shared(Writer *writer, const Instruction *instruction)
{
    uint64_t size = word_at(instruction->words, 0);

    writer_require_stage(writer, STAGE_COMPUTE);
    if (size % 4)
        writer_refuse(writer, "shared memory that is not made of whole words");
    if (instruction->opcode == OP_DCL_TGSM_STRUCTURED)
        size *= word_at(instruction->words, 1);
    if (!size || size > MOST_SHARED_BYTES || instruction->operands->file != FILE_SHARED) {
        writer_refuse(writer, "%ju bytes of shared memory", (uintmax_t)size);
        return;
    }
    add_array(writer, FILE_SHARED, instruction->operands->indices[0].offset);

    Resource memory = resources_find(writer, instruction->operands);
    buffer_printf(&writer->globals, "groupshared %s %s[%u];\n", writer_type(writer, memory.type, 1),
                  memory.name, (unsigned)size / 4);
}

/* Other custom data is comments and messages for a debugger. */
static void declare_custom_data(Writer *writer, const Instruction *instruction)
{
    size_t count = instruction->words.size / 16;

    if (instruction->token >> CONTROL_BIT != CUSTOM_IMMEDIATE_CONSTANTS)
        return;
    if (writer->declared[FILE_IMMEDIATE_CONSTANTS] || count > MOST_VECTORS) {
        writer_refuse(writer, "a second or oversized immediate constant buffer");
        return;
    }
    writer->declared[FILE_IMMEDIATE_CONSTANTS] = true;
    writer->immediate_vectors = count;
    buffer_printf(&writer->globals, "static const uint4 icb[%zu] = {\n", count + 1);
    for (size_t i = 0; i < 4 * count; i += 4)
        buffer_printf(&writer->globals, "    {0x%xu, 0x%xu, 0x%xu, 0x%xu},\n",
                      word_at(instruction->words, i), word_at(instruction->words, i + 1),
                      word_at(instruction->words, i + 2), word_at(instruction->words, i + 3));
    buffer_append_string(&writer->globals, "    {0, 0, 0, 0}, // for reads past the end\n};\n");
}

static void declare_value(Writer *writer, const Instruction *instruction)
{
    if (specials[instruction->operands->file].name)
        writer->declared[instruction->operands->file] = true;
}

bool registers_declare(Writer *writer)
{
    static void (*const declarers[OP_COUNT])(Writer *, const Instruction *) = {
        [OP_DCL_TEMPS] = declare_temps,        [OP_DCL_INDEXABLE_TEMP] = declare_indexable_temp,
        [OP_DCL_TGSM_RAW] = declare_shared,    [OP_DCL_TGSM_STRUCTURED] = declare_shared,
        [OP_CUSTOMDATA] = declare_custom_data, [OP_DCL_INPUT] = declare_value,
        [OP_DCL_INPUT_PS] = declare_value,     [OP_DCL_OUTPUT] = declare_value,
    };

    if (!declarers[writer->instruction->opcode])
        return false;
    declarers[writer->instruction->opcode](writer, writer->instruction);
    return true;
}

void registers_write_declarations(Writer *writer)
{
    uint32_t outputs = signatures_row_count(writer, SIGNATURE_OUTPUT);
    uint32_t constants = signatures_row_count(writer, SIGNATURE_PATCH_CONSTANT);

    for (uint32_t i = 0; i < writer->temp_count; i++)
        writer_line(writer, "static uint4 r%u;", i);
    if (outputs)
        writer_line(writer, "static uint4 o[%u];", outputs);
    if (constants && writer->program->stage == STAGE_HULL)
        writer_line(writer, "static uint4 p[%u];", constants);
    for (RegisterFile file = 0; file < FILE_COUNT; file++)
        if (writer->declared[file] && specials[file].name)
            writer_line(writer, "static uint4 %s;", specials[file].name);
    buffer_append_bytes(writer->out, buffer_bytes(&writer->globals));
}

/* Of the parameter by which the current entry function takes the value; 0 when it does not. */
static unsigned parameter_width(const Writer *writer, RegisterFile file)
{
    if (!writer->declared[file] || (file == FILE_OUTPUT_POINT_ID && writer_in_patch_phase(writer)))
        return 0;
    if (file == FILE_DOMAIN_POINT && writer->interface->state[STATE_DOMAIN] == DOMAIN_TRIANGLE)
        return 3;
    return specials[file].width;
}

const char *registers_entry_parameters(Writer *writer, const char *parameters)
{
    for (RegisterFile file = 0; file < FILE_COUNT; file++) {
        unsigned width = parameter_width(writer, file);

        if (!width)
            continue;

        const char *type = writer_type(writer, file == FILE_DOMAIN_POINT ? 'f' : 'u', width);
        parameters = writer_join(writer, parameters,
                                 writer_format(writer, "%s in_%s : %s", type, specials[file].name,
                                               specials[file].semantic));
    }
    return parameters;
}

void registers_write_entry_stores(Writer *writer)
{
    for (RegisterFile file = 0; file < FILE_COUNT; file++) {
        unsigned width = parameter_width(writer, file);

        /* A single value reads the same through any swizzle. */
        if (width)
            writer_line(writer, "%s.%s = asuint(in_%s);", specials[file].name,
                        lanes_letters(writer, lanes_first(width == 1 ? 4 : width)),
                        specials[file].name);
    }
}
