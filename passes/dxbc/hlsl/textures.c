/* Writes the instructions that sample, gather or load from typed resources. */

#include "passes/dxbc/hlsl/writer.h"

/* The arguments of each method, in order:
 *   s the sampler     c coordinates    m coordinates and level    o the texel offset
 *   v the next operand's one value     g the next operand as a gradient
 * The status follows where the opcode has one. A gather's name gets its channel. */
static const struct {
    const char *name, *arguments;
    bool is_scalar, is_gather;
} methods[OP_COUNT] = {
    [OP_SAMPLE] = {"Sample", "sco"},
    [OP_SAMPLE_CL_S] = {"Sample", "scov"},
    [OP_SAMPLE_B] = {"SampleBias", "scvo"},
    [OP_SAMPLE_B_CL_S] = {"SampleBias", "scvov"},
    [OP_SAMPLE_L] = {"SampleLevel", "scvo"},
    [OP_SAMPLE_L_S] = {"SampleLevel", "scvo"},
    [OP_SAMPLE_D] = {"SampleGrad", "scggo"},
    [OP_SAMPLE_D_CL_S] = {"SampleGrad", "scggov"},
    [OP_SAMPLE_C] = {"SampleCmp", "scvo", .is_scalar = true},
    [OP_SAMPLE_C_CL_S] = {"SampleCmp", "scvov", .is_scalar = true},
    [OP_SAMPLE_C_LZ] = {"SampleCmpLevelZero", "scvo", .is_scalar = true},
    [OP_SAMPLE_C_LZ_S] = {"SampleCmpLevelZero", "scvo", .is_scalar = true},
    [OP_GATHER4] = {"Gather", "sco", .is_gather = true},
    [OP_GATHER4_S] = {"Gather", "sco", .is_gather = true},
    [OP_GATHER4_PO] = {"Gather", "sco", .is_gather = true},
    [OP_GATHER4_PO_S] = {"Gather", "sco", .is_gather = true},
    [OP_GATHER4_C] = {"GatherCmp", "scvo", .is_gather = true},
    [OP_GATHER4_C_S] = {"GatherCmp", "scvo", .is_gather = true},
    [OP_GATHER4_PO_C] = {"GatherCmp", "scvo", .is_gather = true},
    [OP_GATHER4_PO_C_S] = {"GatherCmp", "scvo", .is_gather = true},
    [OP_LD] = {"Load", "mo"},
    [OP_LD_S] = {"Load", "mo"},
    [OP_LD_MS] = {"Load", "cvo"},
    [OP_LD_MS_S] = {"Load", "cvo"},
    [OP_LD_UAV_TYPED] = {"Load", "c"},
    [OP_LD_UAV_TYPED_S] = {"Load", "c"},
};

typedef struct {
    Resource resource;
    unsigned address, position, next; /* among the operands */
} Fetch;

/* NULL where it may or must be left out. */
static const char *texel_offset(Writer *writer, const Fetch *fetch, bool is_last)
{
    const int *offset = writer->instruction->texel_offset;
    const ShapeInfo *info = fetch->resource.info;
    const char *list = "";

    if (!info->has_offset)
        return NULL;
    /* One in a register counts with its low six bits. */
    if (fetch->address + 1 < fetch->position)
        return writer_format(writer, "asint(asuint(%s) << 26) >> 26",
                             operand_read(writer, fetch->address + 1, lanes_first(2)));
    if (is_last && !offset[0] && !offset[1] && !offset[2])
        return NULL;
    for (unsigned i = 0; i < info->dimensions; i++)
        list = writer_join(writer, list, writer_format(writer, "%d", offset[i]));
    return writer_format(writer, "%s(%s)", writer_type(writer, 'i', info->dimensions), list);
}

static const char *argument(Writer *writer, Fetch *fetch, char kind, bool is_last)
{
    const ShapeInfo *info = fetch->resource.info;
    Lanes coordinates = lanes_first(info->coordinates);

    switch (kind) {
    case 's':
        return resources_find(writer, &writer->instruction->operands[fetch->next++]).name;
    case 'o':
        return texel_offset(writer, fetch, is_last);
    case 'v':
        return operand_read(writer, fetch->next++, lanes_first(1));
    case 'g':
        return operand_read(writer, fetch->next++, lanes_first(info->dimensions));
    default:
        if (kind == 'm' && info->has_levels && coordinates.count < 4)
            coordinates.at[coordinates.count++] = 3;
        return operand_read(writer, fetch->address, coordinates);
    }
}

bool textures_write(Writer *writer)
{
    static const char *const channels[] = {"Red", "Green", "Blue", "Alpha"};
    const Instruction *instruction = writer->instruction;
    Opcode opcode = instruction->opcode;
    const char *arguments = "", *channel = "";

    if (!methods[opcode].name)
        return false;

    unsigned position = resources_position(writer);
    const Operand *operand = &instruction->operands[position];
    Fetch fetch = {resources_find(writer, operand), opcode_operands(opcode)[1] == 'S' ? 2 : 1,
                   position, position + 1};
    bool has_status = storage_begin_status(writer);
    if (fetch.resource.shape == SHAPE_NONE || fetch.resource.shape >= SHAPE_RAW)
        writer_refuse(writer, "a typed read of what is not typed");
    if (methods[opcode].is_gather)
        channel = channels[instruction->operands[position + 1].swizzle[0]];
    for (const char *kind = methods[opcode].arguments; *kind; kind++) {
        const char *next = argument(writer, &fetch, *kind, !kind[1] && !has_status);

        if (next)
            arguments = writer_join(writer, arguments, next);
    }

    const char *value =
        writer_format(writer, "asuint(%s.%s%s(%s%s))", fetch.resource.name, methods[opcode].name,
                      channel, arguments, has_status ? ", status" : "");
    if (methods[opcode].is_scalar)
        value = writer_format(writer, "%s.xxxx", value);
    else if (fetch.resource.width == 1)
        value = writer_format(writer, "uint4(%s, 0, 0, 1)", value);
    operand_write_fetched(writer, operand, value);
    storage_end_status(writer);
    return true;
}
