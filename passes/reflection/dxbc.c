/* Describes a DXBC shader: from its RDEF part, or, where that was stripped, from the declarations
 * in its code, which have no names and no members. */

#include <string.h>

#include "passes/dxbc/interface.h"
#include "passes/pass.h"
#include "passes/reflection/direct3d.h"
#include "support/table.h"

enum {
    LONGEST_NAME = 4096,
    /* In bytes. Shader model 5 lengthens a variable, and 5.1 a binding. */
    HEADER_SIZE = 28,
    BUFFER_SIZE = 24,
    BINDING_SIZE = 32,
    BINDING_SIZE_5_1 = 40,
    VARIABLE_SIZE = 24,
    VARIABLE_SIZE_5 = 40,
    TYPE_SIZE = 16,
    MEMBER_SIZE = 12,
};

typedef struct {
    Bytes part;
    size_t binding_size, variable_size;
    Table buffers; /* the start of each constant buffer's record, by name */
    Reflection *reflection;
} Definitions;

static bool find_record(const Definitions *definitions, uint32_t table, uint32_t index, size_t size,
                        Bytes *record)
{
    uint64_t start = table + (uint64_t)index * size;

    *record = (Bytes){bytes_skip(definitions->part, start).data, size};
    return start + size <= definitions->part.size ||
           container_corrupt(definitions->reflection->result,
                             "a record lies outside the RDEF part");
}

/* Every record but a type's starts with the offset of its name. */
static bool find_name(const Definitions *definitions, Bytes record, const char **name)
{
    Bytes rest = bytes_skip(definitions->part, word_at(record, 0));

    *name = rest.data;
    return memchr(rest.data, '\0', rest.size < LONGEST_NAME ? rest.size : LONGEST_NAME) ||
           container_corrupt(definitions->reflection->result, "a name in the RDEF part has no end");
}

static bool read_type(const Definitions *definitions, uint32_t offset, Direct3dField *field)
{
    Bytes record;

    if (!find_record(definitions, offset, 0, TYPE_SIZE, &record))
        return false;
    field->type_handle = record.data;
    field->type = (Direct3dType){
        .class = word_at(record, 0) & UINT16_MAX,
        .scalar = word_at(record, 0) >> 16,
        .rows = word_at(record, 1) & UINT16_MAX,
        .columns = word_at(record, 1) >> 16,
        .elements = word_at(record, 2) & UINT16_MAX,
        .member_count = word_at(record, 2) >> 16,
    };
    return true;
}

static bool read_member(void *definitions, const Direct3dField *parent, uint32_t index,
                        Direct3dField *member)
{
    uint32_t members = word_at((Bytes){parent->type_handle, TYPE_SIZE}, 3);
    Bytes record;

    if (!find_record(definitions, members, index, MEMBER_SIZE, &record))
        return false;
    member->offset = word_at(record, 2);
    return find_name(definitions, record, &member->name) &&
           read_type(definitions, word_at(record, 1), member);
}

static bool add_constant_buffer(Definitions *definitions, const Direct3dBinding *binding)
{
    const char *start = table_get(&definitions->buffers, bytes_of_string(binding->name));
    Bytes buffer = {start, start ? BUFFER_SIZE : 0}, record;
    Direct3dReader reader = {read_member, definitions};
    cJSON *members = direct3d_add_constant_buffer(definitions->reflection, binding,
                                                  start ? (int64_t)word_at(buffer, 3) : ABSENT);

    for (uint32_t i = 0; members && start && i < word_at(buffer, 1); i++) {
        Direct3dField variable;

        if (!find_record(definitions, word_at(buffer, 2), i, definitions->variable_size, &record))
            return false;
        variable.offset = word_at(record, 1);
        if (!find_name(definitions, record, &variable.name) ||
            !read_type(definitions, word_at(record, 4), &variable) ||
            !direct3d_add_variable(definitions->reflection, &reader, members, &variable,
                                   word_at(buffer, 1) == 1 ? binding->name : NULL))
            return false;
    }
    return members;
}

static bool add_defined_binding(Definitions *definitions, Bytes record)
{
    Direct3dBinding binding = {
        .input_type = word_at(record, 1),
        .dimension = word_at(record, 3),
        .first = word_at(record, 5),
        .count = word_at(record, 6),
        .space = word_at(record, 8),
    };

    return find_name(definitions, record, &binding.name) &&
           direct3d_add_binding(definitions->reflection, &binding) &&
           (binding.input_type != INPUT_CONSTANT_BUFFER ||
            add_constant_buffer(definitions, &binding));
}

static bool add_definitions(Reflection *reflection, Bytes part, const Program *program)
{
    Definitions definitions = {
        .part = part,
        .binding_size = program_has_ranges(program) ? BINDING_SIZE_5_1 : BINDING_SIZE,
        .variable_size = program->major >= 5 ? VARIABLE_SIZE_5 : VARIABLE_SIZE,
        .reflection = reflection,
    };
    Bytes header, record;
    bool sound = find_record(&definitions, 0, 0, HEADER_SIZE, &header);

    for (uint32_t i = 0; sound && i < word_at(header, 0); i++) {
        const char *name;

        sound = find_record(&definitions, word_at(header, 1), i, BUFFER_SIZE, &record) &&
                find_name(&definitions, record, &name);
        if (sound)
            table_put(&definitions.buffers, bytes_of_string(name), (void *)record.data);
    }
    for (uint32_t i = 0; sound && i < word_at(header, 2); i++)
        sound =
            find_record(&definitions, word_at(header, 3), i, definitions.binding_size, &record) &&
            add_defined_binding(&definitions, record);
    table_free(&definitions.buffers, NULL);
    return sound;
}

static bool add_declared_binding(Reflection *reflection, const Binding *declared)
{
    /* By BindingClass; the second of each pair is for raw and structured buffers. */
    static const uint32_t input_types[][2] = {
        [BINDING_CBV] = {INPUT_CONSTANT_BUFFER, INPUT_CONSTANT_BUFFER},
        [BINDING_SAMPLER] = {INPUT_SAMPLER, INPUT_SAMPLER},
        [BINDING_SRV] = {INPUT_TEXTURE, INPUT_RAW},
        [BINDING_UAV] = {INPUT_TYPED_UAV, INPUT_RAW_UAV},
    };
    static const uint32_t dimensions[SHAPE_COUNT] = {
        [SHAPE_BUFFER] = 1,
        [SHAPE_1D] = 2,
        [SHAPE_1D_ARRAY] = 3,
        [SHAPE_2D] = 4,
        [SHAPE_2D_ARRAY] = 5,
        [SHAPE_2D_MULTISAMPLED] = 6,
        [SHAPE_2D_MULTISAMPLED_ARRAY] = 7,
        [SHAPE_3D] = 8,
        [SHAPE_CUBE] = 9,
        [SHAPE_CUBE_ARRAY] = 10,
    };
    Direct3dBinding binding = {
        .input_type = input_types[declared->class][declared->shape >= SHAPE_RAW],
        .dimension = dimensions[declared->shape],
        .first = declared->first,
        .count = declared->last == BINDING_UNBOUNDED ? 0 : declared->last - declared->first + 1,
        .space = declared->space,
    };

    return direct3d_add_binding(reflection, &binding) &&
           (declared->class != BINDING_CBV ||
            direct3d_add_constant_buffer(reflection, &binding,
                                         declared->size ? (int64_t)declared->size : ABSENT));
}

static bool describe(const Container *container, const Program *program, const Interface *interface,
                     Result *result)
{
    const ExecutionModel *stage = execution_model_of_direct3d(program->stage);
    const uint32_t *threads =
        program->stage == STAGE_COMPUTE ? &interface->state[STATE_THREADS_X] : NULL;
    Reflection reflection = reflection_begin("dxbc", stage, threads, result);
    bool sound = reflection_add_entry_point(&reflection, NULL, stage, threads) &&
                 direct3d_add_signatures(&reflection, container, stage);
    Bytes definitions;

    if (container_part(container, "RDEF", &definitions))
        sound = sound && add_definitions(&reflection, definitions, program);
    else
        for (size_t i = 0; sound && i < interface->binding_count; i++)
            sound = add_declared_binding(&reflection, &interface->bindings[i]);
    return reflection_end(&reflection, sound);
}

static bool reflect(const PassContext *context, Bytes input, Result *result)
{
    Container container;
    Program program = {};
    Interface interface = {};
    bool done = container_open(&container, input, result) &&
                program_decode(&program, &container, result) &&
                interface_of_dxbc(&interface, &container, &program, result) &&
                describe(&container, &program, &interface, result);

    interface_free(&interface);
    program_free(&program);
    return done;
}

static char *version(void)
{
    return string_copy("built in");
}

const Pass pass_dxbc_reflect = {
    .name = "dxbc-reflect",
    .summary = "Describes the interface of DXBC as JSON",
    .from = FORMAT_DXBC,
    .to = FORMAT_REFLECTION,
    .version = version,
    .run = reflect,
};
