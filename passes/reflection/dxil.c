/* Describes a DXIL shader or library through DXC's reflection interfaces. Of the objects that they
 * give, only the outermost is counted and released. */

#include <string.h>

#include "passes/dxc/compiler.h"
#include "passes/reflection/direct3d.h"
#include "support/table.h"

static const Guid IID_SHADER_REFLECTION = {
    0x5A58797D, 0xA72C, 0x478D, {0x8B, 0xA2, 0xEF, 0xC6, 0xB0, 0xEF, 0xE8, 0x8E}};
static const Guid IID_LIBRARY_REFLECTION = {
    0x8E349D19, 0x54DB, 0x4A56, {0x9D, 0xC9, 0x11, 0x9D, 0x87, 0xBD, 0xB8, 0x04}};

enum {
    UTILS_CREATE_REFLECTION = 13,
    SHADER_FIRST_METHOD =
        3, /* it and a library have IUnknown's before their own; the rest do not */
    SHADER_THREAD_GROUP_SIZE = 20,
    LIBRARY_FUNCTION = 4,

    /* Counted from the first method, in a shader and in a library's function alike. */
    UNIT_BUFFER_BY_INDEX = 1,
    UNIT_BUFFER_BY_NAME = 2,
    UNIT_BINDING = 3,

    GET_DESCRIPTION = 0,
    BUFFER_VARIABLE = 1,
    VARIABLE_TYPE = 1,
    TYPE_MEMBER_TYPE = 1,
    TYPE_MEMBER_NAME = 3,
};

/* D3D12_FUNCTION_DESC, whose start a D3D12_SHADER_DESC shares. It is the longer of the two. */
typedef struct {
    uint32_t version;
    const char *creator;
    uint32_t flags, buffer_count, binding_count;
    uint32_t statistics[23];
    uint64_t features;
    const char *name;
    uint32_t rest[16];
} UnitDescription;

typedef struct {
    const char *creator;
    uint32_t flags, function_count;
} LibraryDescription;

typedef struct {
    const char *name;
    uint32_t type, variable_count, size, flags;
} BufferDescription;

typedef struct {
    const char *name;
    uint32_t offset, size, flags;
    const void *default_value;
    uint32_t rest[4];
} VariableDescription;

/* A shader, or a function of a library. */
typedef struct {
    Com *object;
    unsigned first_method;
} Unit;

static bool describe(Com *object, unsigned slot, void *description, Result *result)
{
    if (object && COM_METHOD(HResult(Com *, void *), object, slot)(object, description) >= 0)
        return true;
    container_corrupt(result, "DXC cannot read its reflection data");
    return false;
}

static Com *child(Com *object, unsigned slot, uint32_t index)
{
    return COM_METHOD(Com * (Com *, uint32_t), object, slot)(object, index);
}

static bool read_member(void *result, const Direct3dField *parent, uint32_t index,
                        Direct3dField *member)
{
    Com *type = (Com *)parent->type_handle;

    member->name = COM_METHOD(const char *(Com *, uint32_t), type, TYPE_MEMBER_NAME)(type, index);
    member->type_handle = child(type, TYPE_MEMBER_TYPE, index);
    if (!describe((Com *)member->type_handle, GET_DESCRIPTION, &member->type, result))
        return false;
    member->offset = member->type.offset;
    return true;
}

static bool add_constant_buffer(Reflection *reflection, Com *buffer, const Direct3dBinding *binding)
{
    Direct3dReader reader = {read_member, reflection->result};
    BufferDescription about = {};

    if (!describe(buffer, GET_DESCRIPTION, &about, reflection->result))
        return false;

    cJSON *members = direct3d_add_constant_buffer(reflection, binding, about.size);
    for (uint32_t i = 0; members && i < about.variable_count; i++) {
        Com *variable = child(buffer, BUFFER_VARIABLE, i);
        VariableDescription found = {};

        if (!describe(variable, GET_DESCRIPTION, &found, reflection->result))
            return false;

        Com *type = COM_METHOD(Com * (Com *), variable, VARIABLE_TYPE)(variable);
        Direct3dField field = {.name = found.name, .offset = found.offset, .type_handle = type};
        if (!describe(type, GET_DESCRIPTION, &field.type, reflection->result) ||
            !direct3d_add_variable(reflection, &reader, members, &field,
                                   about.variable_count == 1 ? binding->name : NULL))
            return false;
    }
    return members;
}

/* Stripping takes the names away, and leaves the buffers in the order of their bindings. */
static Com *find_buffer(Unit unit, const char *name, uint32_t position)
{
    if (!name || !*name)
        return child(unit.object, unit.first_method + UNIT_BUFFER_BY_INDEX, position);
    return COM_METHOD(Com * (Com *, const char *), unit.object,
                      unit.first_method + UNIT_BUFFER_BY_NAME)(unit.object, name);
}

/* `seen` holds the bindings that an earlier function of the library has added. */
static bool add_bindings(Reflection *reflection, Unit unit, uint32_t count, Table *seen)
{
    for (uint32_t i = 0, buffers = 0; i < count; i++) {
        Direct3dBinding binding = {};

        if (COM_METHOD(HResult(Com *, uint32_t, Direct3dBinding *), unit.object,
                       unit.first_method + UNIT_BINDING)(unit.object, i, &binding) < 0)
            return container_corrupt(reflection->result, "DXC cannot read binding %u", i);

        Com *buffer = binding.input_type == INPUT_CONSTANT_BUFFER
                          ? find_buffer(unit, binding.name, buffers++)
                          : NULL;
        uint32_t identity[] = {binding.input_type, binding.id, binding.space, binding.first};
        if (table_put(seen, TABLE_KEY(identity), seen))
            continue;
        if (!direct3d_add_binding(reflection, &binding) ||
            (buffer && !add_constant_buffer(reflection, buffer, &binding)))
            return false;
    }
    return true;
}

/* DXC 1.8 and later put it among the strings of the PSV0 part, after the bindings. */
static char *entry_name(const Container *container)
{
    enum {
        NAME_WORD = 12
    };
    Bytes rest;

    if (!container_part(container, "PSV0", &rest) || word_at(rest, 0) <= 4 * NAME_WORD)
        return NULL;

    uint32_t offset = word_at(rest, 1 + NAME_WORD);
    rest = bytes_skip(rest, 4 + (size_t)word_at(rest, 0));
    rest = bytes_skip(rest, word_at(rest, 0) ? 8 + (size_t)word_at(rest, 0) * word_at(rest, 1) : 4);
    return bytes_to_string(bytes_skip(rest, 4 + (size_t)offset));
}

static bool add_shader(Reflection *reflection, Com *shader, const Container *container,
                       const ExecutionModel *stage, const uint32_t *threads, Table *seen)
{
    UnitDescription about = {};
    char *name = entry_name(container);
    bool added =
        reflection_add_entry_point(reflection, name, stage, threads) &&
        direct3d_add_signatures(reflection, container, stage) &&
        describe(shader, SHADER_FIRST_METHOD, &about, reflection->result) &&
        add_bindings(reflection, (Unit){shader, SHADER_FIRST_METHOD}, about.binding_count, seen);

    free(name);
    return added;
}

/* A mangled name reads "\1?NAME@@SIGNATURE". */
static char *plain_name(const char *name)
{
    if (!name || !string_starts_with(name, "\1?"))
        return string_copy(name);
    return bytes_to_string((Bytes){name + 2, strcspn(name + 2, "@")});
}

static bool add_library(Reflection *reflection, Com *library, Table *seen)
{
    LibraryDescription contents = {};
    bool added = describe(library, SHADER_FIRST_METHOD, &contents, reflection->result);

    for (uint32_t i = 0; added && i < contents.function_count; i++) {
        Unit function = {child(library, LIBRARY_FUNCTION, i), 0};
        UnitDescription about = {};

        if (!describe(function.object, GET_DESCRIPTION, &about, reflection->result))
            return false;

        char *name = plain_name(about.name);
        added = reflection_add_entry_point(
                    reflection, name, execution_model_of_direct3d(about.version >> 16), NULL) &&
                add_bindings(reflection, function, about.binding_count, seen);
        free(name);
    }
    return added;
}

static Com *open_reflection(const PassContext *context, Bytes input, bool is_library,
                            Result *result)
{
    Com *utils = dxc_create(context, &CLSID_DXC_UTILS, &IID_DXC_UTILS, result), *object = NULL;
    DxcBuffer buffer = {input.data, input.size, CODE_PAGE_UNKNOWN};

    if (!utils)
        return NULL;

    HResult outcome = COM_METHOD(HResult(Com *, const DxcBuffer *, const Guid *, Com **), utils,
                                 UTILS_CREATE_REFLECTION)(
        utils, &buffer, is_library ? &IID_LIBRARY_REFLECTION : &IID_SHADER_REFLECTION, &object);
    com_release(utils);
    if (outcome >= 0)
        return object;
    container_corrupt(result, "DXC cannot read its DXIL (error 0x%08X)", (unsigned)outcome);
    return NULL;
}

static bool reflect(const PassContext *context, Bytes input, Result *result)
{
    Container container;
    Bytes program;

    if (!container_open(&container, input, result))
        return false;
    if (!container_part(&container, "DXIL", &program))
        return container_corrupt(result, "it has no DXIL part");

    const ExecutionModel *stage = execution_model_of_direct3d(word_at(program, 0) >> 16);
    bool is_library = stage == execution_model_named("library");
    Com *object = open_reflection(context, input, is_library, result);
    if (!object)
        return false;

    uint32_t size[3] = {};
    if (!is_library)
        COM_METHOD(uint32_t(Com *, uint32_t *, uint32_t *, uint32_t *), object,
                   SHADER_THREAD_GROUP_SIZE)
    (object, &size[0], &size[1], &size[2]);

    const uint32_t *threads = size[0] ? size : NULL;
    Reflection reflection = reflection_begin("dxil", stage, threads, result);
    Table seen = {};
    bool added = is_library ? add_library(&reflection, object, &seen)
                            : add_shader(&reflection, object, &container, stage, threads, &seen);

    table_free(&seen, NULL);
    com_release(object);
    return reflection_end(&reflection, added);
}

const Pass pass_dxil_reflect = {
    .name = "dxil-reflect",
    .summary = "Describes the interface of DXIL as JSON",
    .from = FORMAT_DXIL,
    .to = FORMAT_REFLECTION,
    .version = dxc_version,
    .warm = dxc_warm,
    .run = reflect,
};
