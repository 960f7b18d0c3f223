/* Writes the instructions that ask about a resource: its size, its samples, a level of detail. */

#include "passes/dxbc/hlsl/writer.h"

typedef enum {
    SIZE_AS_FLOAT,
    SIZE_AS_RECIPROCAL,
    SIZE_AS_UINT,
} SizeForm;

/* Each gives a uint4, and may first write lines. `resource` is NULL for the rasterizer. */
typedef const char *Query(Writer *writer, const Resource *resource);

static const char *texture_size(Writer *writer, const Resource *resource)
{
    SizeForm form = instruction_bits(writer->instruction, CONTROL_BIT, 2);

    resources_write_size(writer, resource, operand_read(writer, 1, lanes_first(1)));
    if (resource->info->is_multisampled)
        writer_line(writer, "size.w = 1;");
    if (form == SIZE_AS_UINT)
        return "size";
    writer_line(writer, "float4 real = (float4)size;");
    if (form == SIZE_AS_RECIPROCAL) {
        const char *extents = resource->shape == SHAPE_3D       ? "xyz"
                              : resource->info->dimensions == 1 ? "x"
                                                                : "xy";

        writer_line(writer, "real.%s = 1.0f / real.%s;", extents, extents);
    }
    return "asuint(real)";
}

static const char *buffer_size(Writer *writer, const Resource *resource)
{
    resources_write_size(writer, resource, "0");
    return "size.xxxx";
}

static const char *sample_count(Writer *writer, const Resource *resource)
{
    const char *count = resource ? "size.w" : "GetRenderTargetSampleCount()";

    if (resource && !resource->info->is_multisampled)
        return writer_refuse(writer, "the sample count of what is not multisampled");
    if (resource)
        resources_write_size(writer, resource, "0");
    return writer_format(writer,
                         instruction_bits(writer->instruction, CONTROL_BIT, 1)
                             ? "uint4(%s, 0, 0, 0)"
                             : "asuint(float4(%s, 0, 0, 0))",
                         count);
}

static const char *sample_position(Writer *writer, const Resource *resource)
{
    const char *function = resource ? writer_format(writer, "%s.GetSamplePosition", resource->name)
                                    : "GetRenderTargetSamplePosition";

    return writer_format(writer, "asuint(float4(%s(%s), 0, 0))", function,
                         operand_read(writer, 2, lanes_first(1)));
}

static const char *level_of_detail(Writer *writer, const Resource *resource)
{
    const char *sampler = resources_find(writer, &writer->instruction->operands[3]).name;
    const char *place = operand_read(writer, 1, lanes_first(resource->info->dimensions));

    writer_line(writer, "float clamped = %s.CalculateLevelOfDetail(%s, %s);", resource->name,
                sampler, place);
    writer_line(writer, "float raw = %s.CalculateLevelOfDetailUnclamped(%s, %s);", resource->name,
                sampler, place);
    return "asuint(float4(clamped, raw, 0, 0))";
}

bool queries_write(Writer *writer)
{
    static const struct {
        Query *write;
        bool takes_rasterizer;
    } queries[OP_COUNT] = {
        [OP_RESINFO] = {texture_size, false},      [OP_BUFINFO] = {buffer_size, false},
        [OP_LOD] = {level_of_detail, false},       [OP_SAMPLE_INFO] = {sample_count, true},
        [OP_SAMPLE_POS] = {sample_position, true},
    };
    Opcode opcode = writer->instruction->opcode;

    if (!queries[opcode].write)
        return false;

    const Operand *operand = &writer->instruction->operands[resources_position(writer)];
    writer_line(writer, "{");
    if (operand->file == FILE_RASTERIZER && queries[opcode].takes_rasterizer) {
        operand_write_fetched(writer, operand, queries[opcode].write(writer, NULL));
    } else {
        Resource resource = resources_find(writer, operand);

        if (resource.binding && resource.shape != SHAPE_NONE)
            operand_write_fetched(writer, operand, queries[opcode].write(writer, &resource));
        else
            writer_refuse(writer, "a query of what is no resource");
    }
    writer_line(writer, "}");
    return true;
}
