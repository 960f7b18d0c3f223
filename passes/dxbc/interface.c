#include "passes/dxbc/interface.h"

#include "passes/dxbc/pipeline_state.h"

enum {
    MOST_BINDINGS = 4096,
    VECTOR_BYTES = 16,
    MOST_CONSTANT_VECTORS = 4096,
};

/* How each declaration of a binding is laid out. */
static const struct {
    RegisterFile file;
    BindingShape shape;
    bool typed;
} binding_declarations[OP_COUNT] = {
    [OP_DCL_CONSTANT_BUFFER] = {FILE_CONSTANT_BUFFER, SHAPE_NONE, false},
    [OP_DCL_SAMPLER] = {FILE_SAMPLER, SHAPE_NONE, false},
    [OP_DCL_RESOURCE] = {FILE_RESOURCE, SHAPE_NONE, true},
    [OP_DCL_RESOURCE_RAW] = {FILE_RESOURCE, SHAPE_RAW, false},
    [OP_DCL_RESOURCE_STRUCTURED] = {FILE_RESOURCE, SHAPE_STRUCTURED, false},
    [OP_DCL_UAV_TYPED] = {FILE_UAV, SHAPE_NONE, true},
    [OP_DCL_UAV_RAW] = {FILE_UAV, SHAPE_RAW, false},
    [OP_DCL_UAV_STRUCTURED] = {FILE_UAV, SHAPE_STRUCTURED, false},
};

static const RegisterFile class_files[] = {
    [BINDING_CBV] = FILE_CONSTANT_BUFFER,
    [BINDING_SAMPLER] = FILE_SAMPLER,
    [BINDING_SRV] = FILE_RESOURCE,
    [BINDING_UAV] = FILE_UAV,
};

/* State is in the first word's control bits, or in the words after it. */
static const struct {
    State first;
    unsigned bits, words;
} state_declarations[OP_COUNT] = {
    [OP_DCL_THREAD_GROUP] = {STATE_THREADS_X, 0, 3},
    [OP_DCL_INPUT_CONTROL_POINT_COUNT] = {STATE_INPUT_POINTS, 6, 0},
    [OP_DCL_OUTPUT_CONTROL_POINT_COUNT] = {STATE_OUTPUT_POINTS, 6, 0},
    [OP_DCL_TESSELLATOR_DOMAIN] = {STATE_DOMAIN, 2, 0},
    [OP_DCL_TESSELLATOR_OUTPUT_PRIMITIVE] = {STATE_TESSELLATOR_OUTPUT, 3, 0},
    [OP_DCL_TESSELLATOR_PARTITIONING] = {STATE_PARTITIONING, 3, 0},
    [OP_DCL_HS_MAX_TESSFACTOR] = {STATE_MOST_TESSELLATION, 0, 1},
    [OP_DCL_INPUT_PRIMITIVE] = {STATE_INPUT_PRIMITIVE, 6, 0},
    [OP_DCL_OUTPUT_TOPOLOGY] = {STATE_OUTPUT_TOPOLOGY, 6, 0},
    [OP_DCL_MAX_OUTPUT_VERTEX_COUNT] = {STATE_MOST_VERTICES, 0, 1},
    [OP_DCL_GS_INSTANCE_COUNT] = {STATE_GS_INSTANCES, 0, 1},
    [OP_DCL_GLOBAL_FLAGS] = {STATE_GLOBAL_FLAGS, 13, 0},
};

const char *interface_state_name(State state)
{
    static const char *const names[STATE_COUNT] = {
        [STATE_THREADS_X] = "thread-group width",
        [STATE_THREADS_Y] = "thread-group height",
        [STATE_THREADS_Z] = "thread-group depth",
        [STATE_INPUT_POINTS] = "input control point count",
        [STATE_OUTPUT_POINTS] = "output control point count",
        [STATE_DOMAIN] = "tessellator domain",
        [STATE_TESSELLATOR_OUTPUT] = "tessellator output primitive",
        [STATE_INPUT_PRIMITIVE] = "input primitive",
        [STATE_OUTPUT_TOPOLOGY] = "output topology",
        [STATE_MOST_VERTICES] = "maximum vertex count",
        [STATE_PARTITIONING] = "tessellator partitioning",
        [STATE_MOST_TESSELLATION] = "maximum tessellation factor",
        [STATE_GS_INSTANCES] = "instance count",
        [STATE_GLOBAL_FLAGS] = "global flags",
    };

    return names[state];
}

char binding_letter(const Binding *binding)
{
    return "bstu"[binding->class];
}

/* Fills in the class and the id; false when the operand is not a binding. */
static bool identify(const Operand *operand, Binding *binding)
{
    binding->id = operand->indices[0].offset;
    for (binding->class = 0; binding->class < COUNT_OF(class_files); binding->class++)
        if (class_files[binding->class] == operand->file)
            return operand->index_count && !operand->indices[0].relative;
    return false;
}

static int compare_bindings(const void *left_binding, const void *right_binding)
{
    const Binding *left = left_binding, *right = right_binding;

    if (left->class != right->class)
        return (int)left->class - (int)right->class;
    return (left->id > right->id) - (left->id < right->id);
}

const Binding *interface_binding(const Interface *interface, const Operand *operand)
{
    Binding key;

    if (!interface->binding_count || !identify(operand, &key))
        return NULL;
    return bsearch(&key, interface->bindings, interface->binding_count, sizeof(key),
                   compare_bindings);
}

static bool read_binding(const Instruction *instruction, bool has_ranges, Binding *binding)
{
    const Operand *operand = instruction->operands;
    bool typed = binding_declarations[instruction->opcode].typed;

    *binding = (Binding){.shape = binding_declarations[instruction->opcode].shape,
                         .declaration = instruction};
    if (operand->file != binding_declarations[instruction->opcode].file ||
        !identify(operand, binding))
        return false;
    binding->first = operand->indices[has_ranges ? 1 : 0].offset;
    binding->last = operand->indices[has_ranges ? 2 : 0].offset;
    if (has_ranges) {
        if (operand->index_count != 3 || !instruction->words.size)
            return false;
        binding->space = word_at(instruction->words, instruction->words.size / 4 - 1);
    }
    if (typed) {
        binding->shape = instruction_bits(instruction, CONTROL_BIT, 5);
        if (binding->shape == SHAPE_NONE || binding->shape >= SHAPE_RAW)
            return false;
    } else if (binding->shape == SHAPE_STRUCTURED) {
        binding->size = word_at(instruction->words, 0);
    } else if (binding->class == BINDING_CBV) {
        uint32_t vectors = has_ranges ? word_at(instruction->words, 0) : operand->indices[1].offset;

        if (vectors > MOST_CONSTANT_VECTORS)
            return false;
        binding->size = vectors * VECTOR_BYTES;
    }
    return binding->first <= binding->last;
}

static bool add_binding(Interface *interface, const Program *program,
                        const Instruction *instruction, Result *result)
{
    if (interface->binding_count == MOST_BINDINGS)
        return result_fail(result, STATUS_LIMIT, "the shader declares more than %d bindings",
                           MOST_BINDINGS);
    interface->bindings =
        memory_extend(interface->bindings, interface->binding_count, sizeof(Binding));
    return read_binding(instruction, program_has_ranges(program),
                        &interface->bindings[interface->binding_count++]) ||
           container_corrupt(result, "a %s is malformed", opcode_name(instruction->opcode));
}

static void read_interpolation(Signature *inputs, const Instruction *instruction)
{
    const Operand *operand = instruction->operands;

    for (size_t i = 0; operand->file == FILE_INPUT && i < inputs->count; i++)
        if (inputs->elements[i].row == operand->indices[0].offset &&
            inputs->elements[i].mask & operand->mask)
            inputs->elements[i].interpolation = instruction_bits(instruction, CONTROL_BIT, 4);
}

static void read_state(Interface *interface, const Instruction *instruction)
{
    uint32_t *state = &interface->state[state_declarations[instruction->opcode].first];
    unsigned bits = state_declarations[instruction->opcode].bits;

    if (bits)
        *state = instruction_bits(instruction, CONTROL_BIT, bits);
    for (unsigned i = 0; i < state_declarations[instruction->opcode].words; i++)
        state[i] = word_at(instruction->words, i);
}

/* The parts that DXBC and DXIL store alike. */
static bool read_common_parts(Interface *interface, const Container *container, Result *result)
{
    Bytes features;

    if (container_part(container, "SFI0", &features))
        interface->features = word_at(features, 0);
    container_part(container, "RTS0", &interface->root_signature);
    for (SignatureKind kind = 0; kind < SIGNATURE_KIND_COUNT; kind++)
        if (!container_signature(container, kind, &interface->signatures[kind], result))
            return false;
    return true;
}

bool interface_of_dxbc(Interface *interface, const Container *container, const Program *program,
                       Result *result)
{
    interface->stage = program->stage;
    if (!read_common_parts(interface, container, result))
        return false;
    for (size_t i = 0; i < program->count; i++) {
        const Instruction *instruction = &program->instructions[i];

        read_state(interface, instruction);
        if (instruction->opcode >= OP_DCL_INPUT_PS && instruction->opcode <= OP_DCL_INPUT_PS_SIV)
            read_interpolation(&interface->signatures[SIGNATURE_INPUT], instruction);
        if (binding_declarations[instruction->opcode].file &&
            !add_binding(interface, program, instruction, result))
            return false;
    }
    if (interface->binding_count)
        qsort(interface->bindings, interface->binding_count, sizeof(Binding), compare_bindings);
    for (size_t i = 1; i < interface->binding_count; i++)
        if (compare_bindings(&interface->bindings[i - 1], &interface->bindings[i]) == 0)
            return container_corrupt(result, "%c%u is declared twice",
                                     binding_letter(&interface->bindings[i]),
                                     interface->bindings[i].id);
    return true;
}

bool interface_of_dxil(Interface *interface, const Container *container, Result *result)
{
    return read_common_parts(interface, container, result) &&
           pipeline_state_read(interface, container, result);
}

void interface_free(Interface *interface)
{
    for (SignatureKind kind = 0; kind < SIGNATURE_KIND_COUNT; kind++)
        signature_free(&interface->signatures[kind]);
    free(interface->bindings);
    *interface = (Interface){};
}
