/* Declares the bindings, and finds the HLSL object that an operand names. */

#include <string.h>

#include "passes/dxbc/hlsl/writer.h"

enum {
    SAMPLE_COUNT_BIT = 16,
    COHERENT_BIT = 16,
    ORDERED_BIT = 17,
    SAMPLER_COMPARISON = 1,
    LONGEST_STRIDE = 2048,
    FEATURE_WIDE_UAV_LOADS = 0x800,
};

static const ShapeInfo shapes[SHAPE_COUNT] = {
    [SHAPE_NONE] = {"", 1, 1, false, false, false},
    [SHAPE_BUFFER] = {"Buffer", 1, 1, false, false, false},
    [SHAPE_1D] = {"Texture1D", 1, 1, true, true, false},
    [SHAPE_1D_ARRAY] = {"Texture1DArray", 2, 1, true, true, false},
    [SHAPE_2D] = {"Texture2D", 2, 2, true, true, false},
    [SHAPE_2D_ARRAY] = {"Texture2DArray", 3, 2, true, true, false},
    [SHAPE_2D_MULTISAMPLED] = {"Texture2DMS", 2, 2, true, false, true},
    [SHAPE_2D_MULTISAMPLED_ARRAY] = {"Texture2DMSArray", 3, 2, true, false, true},
    [SHAPE_3D] = {"Texture3D", 3, 3, true, true, false},
    [SHAPE_CUBE] = {"TextureCube", 3, 3, false, true, false},
    [SHAPE_CUBE_ARRAY] = {"TextureCubeArray", 4, 3, false, true, false},
    [SHAPE_RAW] = {"ByteAddressBuffer", 1, 1, false, false, false},
    [SHAPE_STRUCTURED] = {"StructuredBuffer", 2, 1, false, false, false},
};

/* By the return type in a declaration. */
static const struct {
    const char *qualifier;
    char type;
} element_types[16] = {
    [1] = {"unorm ", 'f'}, [2] = {"snorm ", 'f'}, [3] = {"", 'i'}, [4] = {"", 'u'}, [5] = {"", 'f'},
};

static ResourceUse *use_of(Writer *writer, const Operand *operand)
{
    uint32_t key[] = {operand->file, operand->indices[0].offset};
    ResourceUse *use = table_get(&writer->uses, TABLE_KEY(key));

    if (!use) {
        use = memory_zeroed(1, sizeof(*use));
        table_put(&writer->uses, TABLE_KEY(key), use);
    }
    return use;
}

unsigned resources_position(const Writer *writer)
{
    return strcspn(opcode_operands(writer->instruction->opcode), "r");
}

/* How a resource is declared depends on what is done with it anywhere in the code. */
void resources_survey(Writer *writer)
{
    const Instruction *instruction = writer->instruction;
    Opcode opcode = instruction->opcode;

    if (!strchr(opcode_operands(opcode), 'r'))
        return;

    const Operand *operand = &instruction->operands[resources_position(writer)];
    ResourceUse *use = use_of(writer, operand);
    bool is_atomic = opcode >= OP_ATOMIC_AND && opcode <= OP_IMM_ATOMIC_UMIN;
    use->atomic |= is_atomic;
    use->signed_order |= is_atomic && strchr(opcode_operands(opcode), 'i');
    if (opcode == OP_LD_UAV_TYPED || opcode == OP_LD_UAV_TYPED_S) {
        Lanes components = lanes_swizzled(operand, lanes_of_mask(instruction->operands->mask));

        use->read = true;
        for (unsigned i = 0; i < components.count; i++)
            use->read_past_x |= components.at[i] != 0;
    }
}

static bool is_typed(BindingShape shape)
{
    return shape != SHAPE_NONE && shape < SHAPE_RAW;
}

static uint32_t return_type(const Binding *binding)
{
    return word_at(binding->declaration->words, 0) & 0xf;
}

/* Loading a vector from a UAV would ask for a hardware feature that the source does without. Its
 * format then has one component, as it must for atomics. */
static unsigned element_width(const Writer *writer, const ResourceUse *use)
{
    bool loads_vectors = use->read_past_x || writer->interface->features & FEATURE_WIDE_UAV_LOADS;

    return use->atomic || (use->read && !loads_vectors) ? 1 : 4;
}

/* The name is that of the whole range. */
static Resource describe(Writer *writer, const Binding *binding)
{
    const ResourceUse *use = use_of(writer, binding->declaration->operands);
    Resource resource = {
        .name = writer_format(writer, "%c%u", binding_letter(binding), binding->id),
        .binding = binding,
        .shape = binding->shape,
        .info = &shapes[binding->shape],
        .stride = binding->size,
        .type = use->signed_order && binding->shape == SHAPE_STRUCTURED ? 'i' : 'u',
        .width = element_width(writer, use),
    };

    if (is_typed(binding->shape) && element_types[return_type(binding)].type)
        resource.type = element_types[return_type(binding)].type;
    return resource;
}

static Resource find_shared(Writer *writer, const Operand *operand)
{
    const Instruction *declaration = registers_array(writer, operand);
    bool is_structured = declaration && declaration->opcode == OP_DCL_TGSM_STRUCTURED;
    BindingShape shape = is_structured ? SHAPE_STRUCTURED : SHAPE_RAW;

    return (Resource){
        .name = writer_format(writer, "g%u", operand->indices[0].offset),
        .shape = shape,
        .info = &shapes[shape],
        .stride = is_structured ? word_at(declaration->words, 0) : 0,
        .type = use_of(writer, operand)->signed_order ? 'i' : 'u',
    };
}

Resource resources_find(Writer *writer, const Operand *operand)
{
    const Binding *binding = interface_binding(writer->interface, operand);

    if (operand->file == FILE_SHARED)
        return find_shared(writer, operand);
    if (!binding)
        return (Resource){.name = writer_refuse(writer, "a binding that is not declared"),
                          .info = &shapes[SHAPE_NONE],
                          .type = 'u',
                          .width = 4};

    Resource resource = describe(writer, binding);
    use_of(writer, operand)->named = true;
    if (binding->first != binding->last) {
        const char *index = operand_index(writer, operand, 1, binding->first,
                                          (uint64_t)binding->last - binding->first + 1);

        resource.name = writer_format(
            writer, operand->non_uniform ? "%s[NonUniformResourceIndex(%s)]" : "%s[%s]",
            resource.name, index);
    }
    return resource;
}

static bool is_comparison(const Binding *sampler)
{
    return instruction_bits(sampler->declaration, CONTROL_BIT, 4) == SAMPLER_COMPARISON;
}

/* What stands between the angle brackets; writes the struct that it may name. */
static const char *element_type(Writer *writer, const Resource *resource)
{
    const Binding *binding = resource->binding;

    if (binding->class == BINDING_CBV) {
        writer_line(writer, "struct Type_%s { uint4 v[%u]; };", resource->name,
                    binding->size ? binding->size / 16 : MOST_VECTORS);
    } else if (binding->shape == SHAPE_STRUCTURED) {
        if (!binding->size || binding->size % 4 || binding->size > LONGEST_STRIDE)
            return writer_refuse(writer, "%s, with its stride of %u bytes", resource->name,
                                 binding->size);
        writer_line(writer, "struct Type_%s { %s v[%u]; };", resource->name,
                    writer_type(writer, resource->type, 1), binding->size / 4);
    } else {
        const char *qualifier = element_types[return_type(binding)].qualifier;
        uint32_t samples = instruction_bits(binding->declaration, SAMPLE_COUNT_BIT, 7);

        if (!qualifier)
            return writer_refuse(writer, "%s, a typed resource of doubles or mixed types",
                                 resource->name);

        const char *type = writer_format(writer, "%s%s", qualifier,
                                         writer_type(writer, resource->type, resource->width));
        return resource->info->is_multisampled && samples
                   ? writer_format(writer, "%s, %u", type, samples)
                   : type;
    }
    return writer_format(writer, "Type_%s", resource->name);
}

static const char *object_type(Writer *writer, const Resource *resource)
{
    const Binding *binding = resource->binding;
    const char *type = binding->class == BINDING_CBV ? "ConstantBuffer" : resource->info->type;

    if (binding->class == BINDING_SAMPLER) {
        if (instruction_bits(binding->declaration, CONTROL_BIT, 4) > SAMPLER_COMPARISON)
            return writer_refuse(writer, "%s, a sampler of the mono mode", resource->name);
        return is_comparison(binding) ? "SamplerComparisonState" : "SamplerState";
    }
    if (binding->class == BINDING_UAV)
        type = writer_format(
            writer, "%s%s%s",
            instruction_bits(binding->declaration, COHERENT_BIT, 1) ? "globallycoherent " : "",
            instruction_bits(binding->declaration, ORDERED_BIT, 1) ? "RasterizerOrdered" : "RW",
            type);
    if (binding->shape == SHAPE_RAW)
        return type;
    return writer_format(writer, "%s<%s>", type, element_type(writer, resource));
}

void resources_write_declarations(Writer *writer)
{
    for (size_t i = 0; i < writer->interface->binding_count; i++) {
        const Binding *binding = &writer->interface->bindings[i];
        Resource resource = describe(writer, binding);
        const char *extent = "";

        if (binding->last == BINDING_UNBOUNDED)
            extent = "[]";
        else if (binding->first != binding->last)
            extent = writer_format(writer, "[%u]", binding->last - binding->first + 1);
        writer_line(writer, "%s %s%s : register(%c%u, space%u);", object_type(writer, &resource),
                    resource.name, extent, binding_letter(binding), binding->first, binding->space);
    }
}

void resources_write_size(Writer *writer, const Resource *resource, const char *level)
{
    bool has_levels = resource->info->has_levels && resource->binding->class == BINDING_SRV;
    bool is_cube = resource->shape == SHAPE_CUBE || resource->shape == SHAPE_CUBE_ARRAY;
    const char *arguments = has_levels ? level : "";

    for (unsigned i = 0; i < resource->info->coordinates - is_cube; i++)
        arguments = writer_join(writer, arguments, writer_format(writer, "size.%c", "xyzw"[i]));
    if (has_levels || resource->info->is_multisampled)
        arguments = writer_join(writer, arguments, "size.w");
    writer_line(writer, "uint4 size = uint4(0, 0, 0, 1);");
    writer_line(writer, "%s.GetDimensions(%s);", resource->name, arguments);
}

static Resource first_of_range(Writer *writer, const Binding *binding)
{
    Resource resource = describe(writer, binding);

    if (binding->first != binding->last)
        resource.name = writer_format(writer, "%s[0]", resource.name);
    return resource;
}

/* A sampler can be used only by sampling, so this borrows one of the shader's textures. */
static const char *any_sample(Writer *writer, const Resource *sampler)
{
    bool compares = is_comparison(sampler->binding);

    for (size_t i = 0; i < writer->interface->binding_count; i++) {
        const Binding *binding = &writer->interface->bindings[i];

        if (binding->class != BINDING_SRV || !shapes[binding->shape].has_levels ||
            element_types[return_type(binding)].type != 'f' ||
            (compares && binding->shape == SHAPE_3D))
            continue;
        return writer_format(writer, "asuint(%s.%s(%s, 0, 0).x)",
                             first_of_range(writer, binding).name,
                             compares ? "SampleCmpLevelZero" : "SampleLevel", sampler->name);
    }
    return writer_refuse(writer, "the unused sampler %s in a shader with no texture to sample",
                         sampler->name);
}

/* DXC drops a binding that nothing needs. No word has 33 bits set, but it does not know that. */
void resources_write_keepers(Writer *writer, const bool *keep)
{
    for (size_t i = 0; i < writer->interface->binding_count; i++) {
        const Binding *binding = &writer->interface->bindings[i];
        const char *value = "size.x";

        if (use_of(writer, binding->declaration->operands)->named && !(keep && keep[i]))
            continue;

        Resource resource = first_of_range(writer, binding);
        writer_line(writer, "{");
        writer_line(writer, "// Never true: it keeps %s bound.", resource.name);
        if (binding->class == BINDING_CBV)
            value = writer_format(writer, "%s.v[0].x", resource.name);
        else if (binding->class == BINDING_SAMPLER)
            value = any_sample(writer, &resource);
        else
            resources_write_size(writer, &resource, "0");
        writer_line(writer, "if (countbits(%s) > 32) DeviceMemoryBarrier();", value);
        writer_line(writer, "}");
    }
}
