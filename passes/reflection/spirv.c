/* Describes a SPIR-V module, as seen from one entry point, with SPIRV-Cross. */

#include <string.h>

#include "passes/reflection/schema.h"
#include "passes/spirv/cross.h"
#include "passes/spirv/warm.h"

typedef struct {
    const Cross *cross;
    spvc_compiler compiler;
    spvc_resources resources;
    Reflection reflection;
} Reader;

static const char *const scalars[] = {
    [SPVC_BASETYPE_BOOLEAN] = "bool",    [SPVC_BASETYPE_INT8] = "int8_t",
    [SPVC_BASETYPE_UINT8] = "uint8_t",   [SPVC_BASETYPE_INT16] = "int16_t",
    [SPVC_BASETYPE_UINT16] = "uint16_t", [SPVC_BASETYPE_INT32] = "int",
    [SPVC_BASETYPE_UINT32] = "uint",     [SPVC_BASETYPE_INT64] = "int64_t",
    [SPVC_BASETYPE_UINT64] = "uint64_t", [SPVC_BASETYPE_FP16] = "half",
    [SPVC_BASETYPE_FP32] = "float",      [SPVC_BASETYPE_FP64] = "double",
    [SPVC_BASETYPE_STRUCT] = "struct",
};

static const char *const dimensions[] = {
    [SpvDim1D] = "1d",          [SpvDim2D] = "2d",     [SpvDim3D] = "3d",
    [SpvDimCube] = "cube",      [SpvDimRect] = "rect", [SpvDimBuffer] = "buffer",
    [SpvDimSubpassData] = "2d",
};

static const struct {
    spvc_resource_type list;
    ResourceClass class;
} classes[] = {
    {SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, CLASS_CONSTANT_BUFFER},
    {SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS, CLASS_SAMPLER},
    {SPVC_RESOURCE_TYPE_SAMPLED_IMAGE, CLASS_COMBINED_SAMPLER},
    {SPVC_RESOURCE_TYPE_SEPARATE_IMAGE, CLASS_TEXTURE},
    {SPVC_RESOURCE_TYPE_STORAGE_IMAGE, CLASS_STORAGE_TEXTURE},
    {SPVC_RESOURCE_TYPE_STORAGE_BUFFER, CLASS_STORAGE_BUFFER},
    {SPVC_RESOURCE_TYPE_SUBPASS_INPUT, CLASS_INPUT_ATTACHMENT},
    {SPVC_RESOURCE_TYPE_ACCELERATION_STRUCTURE, CLASS_ACCELERATION_STRUCTURE},
    {SPVC_RESOURCE_TYPE_ATOMIC_COUNTER, CLASS_ATOMIC_COUNTER},
};

/* clang-format off */
#define NAMED(name) {SpvBuiltIn##name, #name}
static const struct {
    SpvBuiltIn builtin;
    const char *name;
} builtins[] = {
    NAMED(Position), NAMED(PointSize), NAMED(ClipDistance), NAMED(CullDistance), NAMED(VertexId),
    NAMED(InstanceId), NAMED(PrimitiveId), NAMED(InvocationId), NAMED(Layer), NAMED(ViewportIndex),
    NAMED(TessLevelOuter), NAMED(TessLevelInner), NAMED(TessCoord), NAMED(PatchVertices),
    NAMED(FragCoord), NAMED(PointCoord), NAMED(FrontFacing), NAMED(SampleId), NAMED(SamplePosition),
    NAMED(SampleMask), NAMED(FragDepth), NAMED(HelperInvocation), NAMED(NumWorkgroups),
    NAMED(WorkgroupId), NAMED(LocalInvocationId), NAMED(GlobalInvocationId),
    NAMED(LocalInvocationIndex), NAMED(SubgroupSize), NAMED(NumSubgroups), NAMED(SubgroupId),
    NAMED(SubgroupLocalInvocationId), NAMED(VertexIndex), NAMED(InstanceIndex), NAMED(BaseVertex),
    NAMED(BaseInstance), NAMED(DrawIndex), NAMED(ViewIndex), NAMED(ShadingRateKHR),
    NAMED(FragStencilRefEXT), NAMED(BaryCoordKHR), NAMED(LaunchIdKHR), NAMED(LaunchSizeKHR),
};
/* clang-format on */

static int64_t decoration(const Reader *reader, SpvId id, SpvDecoration which)
{
    return spvc_compiler_has_decoration(reader->compiler, id, which)
               ? (int64_t)spvc_compiler_get_decoration(reader->compiler, id, which)
               : ABSENT;
}

static int64_t member_decoration(const Reader *reader, SpvId id, unsigned index,
                                 SpvDecoration which)
{
    return spvc_compiler_has_member_decoration(reader->compiler, id, index, which)
               ? (int64_t)spvc_compiler_get_member_decoration(reader->compiler, id, index, which)
               : ABSENT;
}

/* A specialization constant counts as its default, and an expression of them as 0. */
static uint32_t constant_value(const Reader *reader, SpvId id)
{
    spvc_constant constant = spvc_compiler_get_constant_handle(reader->compiler, id);

    return constant ? spvc_constant_get_scalar_u32(constant, 0, 0) : 0;
}

static bool find_type(const Reader *reader, SpvId id, spvc_type *type)
{
    *type = spvc_compiler_get_type_handle(reader->compiler, id);
    return *type || result_fail(reader->cross->result, STATUS_COMPILE_ERROR,
                                "the SPIR-V module is corrupt: id %u is not a type", id);
}

static ValueType value_type(const Reader *reader, spvc_type type)
{
    spvc_basetype base = spvc_type_get_basetype(type);
    ValueType value = {base < COUNT_OF(scalars) ? scalars[base] : NULL, spvc_type_get_columns(type),
                       spvc_type_get_vector_size(type), ABSENT};

    if (spvc_type_get_storage_class(type) == SpvStorageClassPhysicalStorageBuffer)
        value = (ValueType){"pointer", 1, 1, ABSENT};
    for (unsigned i = 0; i < spvc_type_get_num_array_dimensions(type); i++) {
        uint64_t length = spvc_type_get_array_dimension(type, i);

        if (!spvc_type_array_dimension_is_literal(type, i))
            length = constant_value(reader, length);
        length *= i ? (uint64_t)value.count : 1;
        value.count = length <= UINT32_MAX ? (int64_t)length : UNBOUNDED;
    }
    return value;
}

static bool add_members(Reader *reader, SpvId struct_id, cJSON *list, unsigned depth);

static bool add_member(Reader *reader, SpvId struct_id, spvc_type parent, unsigned index,
                       cJSON *list, unsigned depth)
{
    SpvId type_id = spvc_type_get_member_type(parent, index);
    spvc_type type;
    size_t size;
    unsigned stride;

    if (!find_type(reader, type_id, &type))
        return false;

    Member member = {
        .name = spvc_compiler_get_member_name(reader->compiler, struct_id, index),
        .type = value_type(reader, type),
        .offset = member_decoration(reader, struct_id, index, SpvDecorationOffset),
        .size = ABSENT,
        .array_stride = decoration(reader, type_id, SpvDecorationArrayStride),
        .matrix_stride = ABSENT,
        /* What SPIR-V calls a matrix's columns are its rows in HLSL. */
        .row_major = member_decoration(reader, struct_id, index, SpvDecorationRowMajor) == ABSENT,
    };
    if (spvc_compiler_get_declared_struct_member_size(reader->compiler, parent, index, &size) ==
        SPVC_SUCCESS)
        member.size = (int64_t)size;
    if (member.type.rows > 1 && spvc_compiler_type_struct_member_matrix_stride(
                                    reader->compiler, parent, index, &stride) == SPVC_SUCCESS)
        member.matrix_stride = stride;
    /* The decoration gives the step of the outermost dimension. */
    if (member.type.count > 0 && member.size != ABSENT)
        member.array_stride = member.size / member.type.count;

    cJSON *children = cJSON_CreateArray();
    if (member.type.scalar == scalars[SPVC_BASETYPE_STRUCT] &&
        !add_members(reader, spvc_type_get_base_type_id(type), children, depth + 1)) {
        cJSON_Delete(children);
        return false;
    }
    return reflection_add_member(&reader->reflection, list, &member, children);
}

static bool add_members(Reader *reader, SpvId struct_id, cJSON *list, unsigned depth)
{
    spvc_type type;

    if (!list || !reflection_may_nest(&reader->reflection, depth) ||
        !find_type(reader, struct_id, &type))
        return false;
    for (unsigned i = 0; i < spvc_type_get_num_member_types(type); i++)
        if (!add_member(reader, struct_id, type, i, list, depth))
            return false;
    return true;
}

static int64_t block_size(const Reader *reader, spvc_type type)
{
    size_t size;

    return spvc_compiler_get_declared_struct_size(reader->compiler, type, &size) == SPVC_SUCCESS
               ? (int64_t)size
               : ABSENT;
}

static size_t list_resources(const Reader *reader, spvc_resource_type which,
                             const spvc_reflected_resource **list)
{
    size_t count = 0;

    spvc_resources_get_resource_list_for_type(reader->resources, which, list, &count);
    return count;
}

/* DXC calls a block's type "type.NAME", and its variable what the source called it. */
static const char *resource_name(const Reader *reader, const spvc_reflected_resource *item)
{
    const char *variable = spvc_compiler_get_name(reader->compiler, item->id);
    bool is_made_up = string_starts_with(item->name, "type.");

    /* Where the binary has no name, the library invents one from ids. */
    if (!*spvc_compiler_get_name(reader->compiler, item->base_type_id) || is_made_up)
        return variable;
    return item->name;
}

static bool is_read_only(const Reader *reader, SpvId variable)
{
    const SpvDecoration *decorations;
    size_t count = 0;

    spvc_compiler_get_buffer_block_decorations(reader->compiler, variable, &decorations, &count);
    for (size_t i = 0; i < count; i++)
        if (decorations[i] == SpvDecorationNonWritable)
            return true;
    return false;
}

static bool add_resource(Reader *reader, const spvc_reflected_resource *item, ResourceClass class)
{
    spvc_type type, block;

    if (!find_type(reader, item->type_id, &type) || !find_type(reader, item->base_type_id, &block))
        return false;

    int64_t count = value_type(reader, type).count;
    spvc_basetype base = spvc_type_get_basetype(type);
    Resource resource = {
        .name = resource_name(reader, item),
        .class =
            class == CLASS_STORAGE_BUFFER && is_read_only(reader, item->id) ? CLASS_BUFFER : class,
        .set = decoration(reader, item->id, SpvDecorationDescriptorSet),
        .binding = decoration(reader, item->id, SpvDecorationBinding),
        .count = count == ABSENT ? 1 : count,
    };
    if (base == SPVC_BASETYPE_IMAGE || base == SPVC_BASETYPE_SAMPLED_IMAGE) {
        SpvDim dimension = spvc_type_get_image_dimension(type);

        resource.dimension = dimension < COUNT_OF(dimensions) ? dimensions[dimension] : NULL;
        resource.arrayed = spvc_type_get_image_arrayed(type);
        resource.multisampled = spvc_type_get_image_multisampled(type);
    }
    if (!reflection_add_resource(&reader->reflection, &resource))
        return false;
    return class != CLASS_CONSTANT_BUFFER ||
           add_members(reader, item->base_type_id,
                       reflection_add_constant_buffer(&reader->reflection, &resource,
                                                      block_size(reader, block)),
                       0);
}

static bool add_resources(Reader *reader)
{
    const spvc_reflected_resource *items;
    spvc_type block;

    for (size_t kind = 0; kind < COUNT_OF(classes); kind++)
        for (size_t i = 0, count = list_resources(reader, classes[kind].list, &items); i < count;
             i++)
            if (!add_resource(reader, &items[i], classes[kind].class))
                return false;

    size_t count = list_resources(reader, SPVC_RESOURCE_TYPE_PUSH_CONSTANT, &items);
    for (size_t i = 0; i < count; i++) {
        const char *name = spvc_compiler_get_name(reader->compiler, items[i].id);

        if (!*name)
            name = spvc_compiler_get_name(reader->compiler, items[i].base_type_id);
        if (!find_type(reader, items[i].base_type_id, &block) ||
            !add_members(
                reader, items[i].base_type_id,
                reflection_add_push_constants(&reader->reflection, name, block_size(reader, block)),
                0))
            return false;
    }
    return true;
}

/* DXC records the semantic when asked to, and always names the variable after it. */
static const char *semantic_of(const Reader *reader, SpvId variable)
{
    static const char *const prefixes[] = {"in.var.", "out.var."};
    const char *name = spvc_compiler_get_name(reader->compiler, variable);

    if (decoration(reader, variable, SpvDecorationUserSemantic) != ABSENT)
        return spvc_compiler_get_decoration_string(reader->compiler, variable,
                                                   SpvDecorationUserSemantic);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (string_starts_with(name, prefixes[i]))
            return name + strlen(prefixes[i]);
    return NULL;
}

static bool add_varying(Reader *reader, const spvc_reflected_resource *item, SpvId type_id,
                        const char *builtin, bool is_output)
{
    spvc_type type;

    if (!find_type(reader, type_id, &type))
        return false;

    int64_t component = decoration(reader, item->id, SpvDecorationComponent);
    Varying varying = {
        .name = builtin ? builtin : resource_name(reader, item),
        .semantic = semantic_of(reader, item->id),
        .builtin = builtin,
        .type = value_type(reader, type),
        .location = decoration(reader, item->id, SpvDecorationLocation),
        .component = component == ABSENT ? 0 : component,
        .is_output = is_output,
        .is_per_patch = decoration(reader, item->id, SpvDecorationPatch) != ABSENT ||
                        decoration(reader, item->id, SpvDecorationPerPrimitiveEXT) != ABSENT,
    };
    if (varying.location == ABSENT)
        varying.location = member_decoration(reader, item->base_type_id, 0, SpvDecorationLocation);
    return reflection_add_varying(&reader->reflection, &varying);
}

static char *builtin_name(SpvBuiltIn builtin)
{
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if (builtins[i].builtin == builtin)
            return string_copy(builtins[i].name);
    return string_format("BuiltIn%u", builtin);
}

static bool add_varyings(Reader *reader, bool is_output)
{
    const spvc_reflected_resource *items;
    const spvc_reflected_builtin_resource *declared;
    size_t count = list_resources(
        reader, is_output ? SPVC_RESOURCE_TYPE_STAGE_OUTPUT : SPVC_RESOURCE_TYPE_STAGE_INPUT,
        &items);
    bool added = true;

    for (size_t i = 0; added && i < count; i++)
        added = add_varying(reader, &items[i], items[i].type_id, NULL, is_output);

    count = 0;
    spvc_resources_get_builtin_resource_list_for_type(reader->resources,
                                                      is_output
                                                          ? SPVC_BUILTIN_RESOURCE_TYPE_STAGE_OUTPUT
                                                          : SPVC_BUILTIN_RESOURCE_TYPE_STAGE_INPUT,
                                                      &declared, &count);
    for (size_t i = 0; added && i < count; i++) {
        /* GLSL declares all of gl_PerVertex, used or not. */
        if (!spvc_compiler_has_active_builtin(reader->compiler, declared[i].builtin,
                                              is_output ? SpvStorageClassOutput
                                                        : SpvStorageClassInput))
            continue;

        char *name = builtin_name(declared[i].builtin);
        added =
            add_varying(reader, &declared[i].resource, declared[i].value_type_id, name, is_output);
        free(name);
    }
    return added;
}

static bool add_specializations(Reader *reader)
{
    const spvc_specialization_constant *constants;
    size_t count = 0;

    spvc_compiler_get_specialization_constants(reader->compiler, &constants, &count);
    for (size_t i = 0; i < count; i++) {
        spvc_constant constant =
            spvc_compiler_get_constant_handle(reader->compiler, constants[i].id);
        spvc_type type;

        if (!find_type(reader, spvc_constant_get_type(constant), &type))
            return false;

        ValueType value = value_type(reader, type);
        if (!reflection_add_specialization(
                &reader->reflection, spvc_compiler_get_name(reader->compiler, constants[i].id),
                constants[i].constant_id, &value))
            return false;
    }
    return true;
}

/* Moves to the entry point. Gives `size` filled in, or NULL for a stage without thread groups. */
static const uint32_t *visit_entry(const Reader *reader, const spvc_entry_point *entry,
                                   uint32_t size[3])
{
    spvc_compiler_set_entry_point(reader->compiler, entry->name, entry->execution_model);
    for (unsigned axis = 0; axis < 3; axis++) {
        SpvId id = spvc_compiler_get_execution_mode_argument_by_index(
            reader->compiler, SpvExecutionModeLocalSizeId, axis);

        size[axis] = id ? constant_value(reader, id)
                        : spvc_compiler_get_execution_mode_argument_by_index(
                              reader->compiler, SpvExecutionModeLocalSize, axis);
    }
    return size[0] || size[1] || size[2] ? size : NULL;
}

static bool add_entry_points(Reader *reader)
{
    uint32_t size[3];

    for (size_t i = 0; i < reader->cross->entry_count; i++) {
        const spvc_entry_point *entry = &reader->cross->entries[i];

        if (!reflection_add_entry_point(&reader->reflection, entry->name,
                                        execution_model_of_spirv(entry->execution_model),
                                        visit_entry(reader, entry, size)))
            return false;
    }
    return true;
}

static bool describe(Cross *cross)
{
    Reader reader = {.cross = cross, .compiler = cross->compiler};
    spvc_set used;
    uint32_t size[3];

    /* The first call walks the code and reports a flaw in it, on which the last one would abort. */
    if (!cross_check(cross, spvc_compiler_get_active_interface_variables(cross->compiler, &used)) ||
        !cross_check(cross,
                     spvc_compiler_create_shader_resources(cross->compiler, &reader.resources)))
        return false;
    spvc_compiler_update_active_builtins(cross->compiler);

    reader.reflection =
        reflection_begin("spirv", execution_model_of_spirv(cross->entry->execution_model),
                         visit_entry(&reader, cross->entry, size), cross->result);
    return reflection_end(&reader.reflection,
                          add_varyings(&reader, false) && add_varyings(&reader, true) &&
                              add_resources(&reader) && add_specializations(&reader) &&
                              add_entry_points(&reader));
}

static bool reflect(const PassContext *context, Bytes input, Result *result)
{
    return cross_run(context, input, SPVC_BACKEND_NONE, describe, result);
}

static const PassOption options[] = {CROSS_INPUT_OPTIONS, {}};

const Pass pass_spirv_reflect = {
    .name = "spirv-reflect",
    .summary = "Describes the interface of SPIR-V as JSON",
    .from = FORMAT_SPIRV,
    .to = FORMAT_REFLECTION,
    .options = options,
    .version = cross_version,
    .warm = spirv_warm,
    .run = reflect,
};
