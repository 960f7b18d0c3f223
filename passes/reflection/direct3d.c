#include "passes/reflection/direct3d.h"

#include <string.h>

enum {
    REGISTER_BYTES = 16,
    TYPE_ROW_MAJOR = 2,
    TYPE_COLUMN_MAJOR = 3,
    TYPE_STRUCT = 5,
    SYSTEM_VALUE_TARGET = 64,
};

/* By D3D_SHADER_INPUT_TYPE. */
static const struct {
    ResourceClass class;
    char letter;
} input_types[] = {
    {CLASS_CONSTANT_BUFFER, 'b'},
    {CLASS_BUFFER, 't'}, /* tbuffer */
    {CLASS_TEXTURE, 't'},
    {CLASS_SAMPLER, 's'},
    {CLASS_STORAGE_TEXTURE, 'u'},
    {CLASS_BUFFER, 't'}, /* structured */
    {CLASS_STORAGE_BUFFER, 'u'},
    {CLASS_BUFFER, 't'}, /* raw */
    {CLASS_STORAGE_BUFFER, 'u'},
    {CLASS_STORAGE_BUFFER, 'u'}, /* append */
    {CLASS_STORAGE_BUFFER, 'u'}, /* consume */
    {CLASS_STORAGE_BUFFER, 'u'}, /* with a counter */
    {CLASS_ACCELERATION_STRUCTURE, 't'},
    {CLASS_STORAGE_TEXTURE, 'u'}, /* sampler feedback */
};

/* By D3D_SRV_DIMENSION. */
static const struct {
    const char *name;
    bool arrayed, multisampled;
} dimensions[] = {
    {NULL, false, false}, {"buffer", false, false}, {"1d", false, false},  {"1d", true, false},
    {"2d", false, false}, {"2d", true, false},      {"2d", false, true},   {"2d", true, true},
    {"3d", false, false}, {"cube", false, false},   {"cube", true, false},
};

/* By D3D_SHADER_VARIABLE_TYPE, with the bytes that each takes in a buffer. */
static const struct {
    const char *name;
    unsigned size;
} scalars[] = {
    [1] = {"bool", 4},        [2] = {"int", 4},       [3] = {"float", 4},
    [19] = {"uint", 4},       [39] = {"double", 8},   [53] = {"min10float", 4},
    [54] = {"min16float", 4}, [55] = {"min12int", 4}, [56] = {"min16int", 4},
    [57] = {"min16uint", 4},  [58] = {"int16_t", 2},  [59] = {"uint16_t", 2},
    [60] = {"half", 2},       [61] = {"int64_t", 8},  [62] = {"uint64_t", 8},
};

/* By a signature element's type, and by its precision where that is not full. */
static const char *const components[] = {
    NULL, "uint", "int", "float", "uint16_t", "int16_t", "half", "uint64_t", "int64_t", "double",
};
static const char *const precisions[] = {
    [PRECISION_FLOAT16] = "min16float",
    [PRECISION_FLOAT10] = "min10float",
    [PRECISION_INT16] = "min16int",
    [PRECISION_UINT16] = "min16uint",
};

static bool add_element(Reflection *reflection, const SignatureElement *element, bool is_output,
                        bool is_per_patch)
{
    bool has_row = element->row != SIGNATURE_NO_ROW;
    bool is_builtin =
        !has_row || (element->system_value && element->system_value != SYSTEM_VALUE_TARGET);
    char *semantic = string_format("%s%u", element->name, element->index);
    Varying varying = {
        .name = element->name,
        .semantic = semantic,
        .builtin = is_builtin ? element->name : NULL,
        .type = {element->type < COUNT_OF(components) ? components[element->type] : NULL, 1,
                 __builtin_popcount(element->mask), ABSENT},
        .location = has_row ? (int64_t)element->row : ABSENT,
        .component = __builtin_ctz(element->mask),
        .is_output = is_output,
        .is_per_patch = is_per_patch,
    };

    if (element->precision < COUNT_OF(precisions) && precisions[element->precision])
        varying.type.scalar = precisions[element->precision];

    bool added = reflection_add_varying(reflection, &varying);
    free(semantic);
    return added;
}

bool direct3d_add_signatures(Reflection *reflection, const Container *container,
                             const ExecutionModel *stage)
{
    bool reads_patches = stage == execution_model_named("tesseval"), added = true;

    for (SignatureKind kind = 0; added && kind < SIGNATURE_KIND_COUNT; kind++) {
        bool is_per_patch = kind == SIGNATURE_PATCH_CONSTANT;
        bool is_output = is_per_patch ? !reads_patches : kind == SIGNATURE_OUTPUT;
        Signature signature = {};

        added = container_signature(container, kind, &signature, reflection->result);
        for (size_t i = 0; added && i < signature.count; i++)
            added = add_element(reflection, &signature.elements[i], is_output, is_per_patch);
        signature_free(&signature);
    }
    return added;
}

static bool describe_binding(const Reflection *reflection, const Direct3dBinding *binding,
                             Resource *resource)
{
    *resource = (Resource){
        .name = binding->name,
        .set = binding->space,
        .binding = binding->first,
        .count = binding->count == UINT32_MAX ? UNBOUNDED : binding->count,
    };
    if (binding->input_type >= COUNT_OF(input_types))
        return container_corrupt(reflection->result, "a binding is of type %u",
                                 binding->input_type);
    resource->class = input_types[binding->input_type].class;
    resource->register_letter = input_types[binding->input_type].letter;
    /* A library leaves a resource without a register to the linker. */
    if (binding->first == UINT32_MAX)
        resource->binding = ABSENT;
    if (binding->space == UINT32_MAX)
        resource->set = ABSENT;
    if ((resource->class == CLASS_TEXTURE || resource->class == CLASS_STORAGE_TEXTURE) &&
        binding->dimension < COUNT_OF(dimensions)) {
        resource->dimension = dimensions[binding->dimension].name;
        resource->arrayed = dimensions[binding->dimension].arrayed;
        resource->multisampled = dimensions[binding->dimension].multisampled;
    }
    return true;
}

bool direct3d_add_binding(Reflection *reflection, const Direct3dBinding *binding)
{
    Resource resource;

    return describe_binding(reflection, binding, &resource) &&
           reflection_add_resource(reflection, &resource);
}

cJSON *direct3d_add_constant_buffer(Reflection *reflection, const Direct3dBinding *binding,
                                    int64_t size)
{
    Resource resource;

    return describe_binding(reflection, binding, &resource)
               ? reflection_add_constant_buffer(reflection, &resource, size)
               : NULL;
}

/* Each of a run of things starts a register, and nothing pads the last. Returns the step. */
static int64_t repeat(int64_t *size, uint32_t count)
{
    int64_t step = (*size + REGISTER_BYTES - 1) / REGISTER_BYTES * REGISTER_BYTES;

    if (count > 1)
        *size = step > INT32_MAX / count ? INT32_MAX : *size + step * (count - 1);
    return step;
}

/* Direct3D gives the size only of a buffer's own variables, so all are worked out by its rules. */
static void measure_numbers(const Direct3dType *type, Member *member)
{
    if (type->scalar >= COUNT_OF(scalars) || !scalars[type->scalar].name)
        return;

    bool by_columns = type->class == TYPE_COLUMN_MAJOR;
    member->type = (ValueType){scalars[type->scalar].name, type->rows, type->columns, ABSENT};
    member->size = (int64_t)scalars[type->scalar].size * (by_columns ? type->rows : type->columns);
    member->row_major = type->class == TYPE_ROW_MAJOR;
    if (by_columns || member->row_major)
        member->matrix_stride = repeat(&member->size, by_columns ? type->columns : type->rows);
}

static bool add_field(Reflection *reflection, const Direct3dReader *reader, cJSON *list,
                      const Direct3dField *field, unsigned depth, int64_t *end);

/* Raises *end to where the last member ends. */
static bool add_members(Reflection *reflection, const Direct3dReader *reader, cJSON *list,
                        const Direct3dField *parent, unsigned depth, int64_t *end)
{
    for (uint32_t i = 0; parent->type.class == TYPE_STRUCT && i < parent->type.member_count; i++) {
        Direct3dField member;

        if (!reflection_may_nest(reflection, depth) ||
            !reader->read_member(reader->state, parent, i, &member) ||
            !add_field(reflection, reader, list, &member, depth, end))
            return false;
    }
    return true;
}

static bool add_field(Reflection *reflection, const Direct3dReader *reader, cJSON *list,
                      const Direct3dField *field, unsigned depth, int64_t *end)
{
    const Direct3dType *type = &field->type;
    Member member = {
        .name = field->name,
        .type = {type->class == TYPE_STRUCT ? "struct" : NULL, 1, 1, ABSENT},
        .offset = field->offset,
        .array_stride = ABSENT,
        .matrix_stride = ABSENT,
    };
    cJSON *children = cJSON_CreateArray();

    measure_numbers(type, &member);
    if (!add_members(reflection, reader, children, field, depth + 1, &member.size)) {
        cJSON_Delete(children);
        return false;
    }
    if (type->elements) {
        member.type.count = type->elements;
        member.array_stride = repeat(&member.size, type->elements);
    }
    if (member.size && member.offset + member.size > *end)
        *end = member.offset + member.size;
    return reflection_add_member(reflection, list, &member, children);
}

bool direct3d_add_variable(Reflection *reflection, const Direct3dReader *reader, cJSON *list,
                           const Direct3dField *variable, const char *sole_owner)
{
    int64_t end = 0;

    /* ConstantBuffer<T> is recorded as one variable of type T, where SPIR-V has T's members. */
    if (sole_owner && variable->name && strcmp(sole_owner, variable->name) == 0 &&
        variable->type.class == TYPE_STRUCT && variable->offset == 0)
        return add_members(reflection, reader, list, variable, 0, &end);
    return add_field(reflection, reader, list, variable, 0, &end);
}
