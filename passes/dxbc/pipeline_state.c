#include "passes/dxbc/pipeline_state.h"

enum {
    /* Bytes into the part's first record. */
    STAGE_AT = 24,
    MOST_VERTICES_AT = 26,
    INPUT_COUNT_AT = 28,
    THREADS_AT = 36,

    BINDING_BYTES = 16,
    ELEMENT_HAS_ROW = 0x40,
};

static const struct {
    ProgramStage stage;
    State state;
    unsigned at;
    uint32_t mask;
} state_fields[] = {
    {STAGE_HULL, STATE_INPUT_POINTS, 0, UINT32_MAX},
    {STAGE_HULL, STATE_OUTPUT_POINTS, 4, UINT32_MAX},
    {STAGE_HULL, STATE_DOMAIN, 8, UINT32_MAX},
    {STAGE_HULL, STATE_TESSELLATOR_OUTPUT, 12, UINT32_MAX},
    {STAGE_DOMAIN, STATE_INPUT_POINTS, 0, UINT32_MAX},
    {STAGE_DOMAIN, STATE_DOMAIN, 8, UINT32_MAX},
    {STAGE_GEOMETRY, STATE_INPUT_PRIMITIVE, 0, UINT32_MAX},
    {STAGE_GEOMETRY, STATE_OUTPUT_TOPOLOGY, 4, UINT32_MAX},
    {STAGE_GEOMETRY, STATE_MOST_VERTICES, MOST_VERTICES_AT, UINT16_MAX},
    {STAGE_COMPUTE, STATE_THREADS_X, THREADS_AT, UINT32_MAX},
    {STAGE_COMPUTE, STATE_THREADS_Y, THREADS_AT + 4, UINT32_MAX},
    {STAGE_COMPUTE, STATE_THREADS_Z, THREADS_AT + 8, UINT32_MAX},
};

/* By PSVResourceType. */
static const BindingClass classes[] = {
    [1] = BINDING_SAMPLER, BINDING_CBV, BINDING_SRV, BINDING_SRV, BINDING_SRV,
    BINDING_UAV,           BINDING_UAV, BINDING_UAV, BINDING_UAV,
};

/* By PSVResourceKind. */
static const BindingShape shapes[] = {
    SHAPE_NONE,   SHAPE_1D,       SHAPE_2D,         SHAPE_2D_MULTISAMPLED,       SHAPE_3D,
    SHAPE_CUBE,   SHAPE_1D_ARRAY, SHAPE_2D_ARRAY,   SHAPE_2D_MULTISAMPLED_ARRAY, SHAPE_CUBE_ARRAY,
    SHAPE_BUFFER, SHAPE_RAW,      SHAPE_STRUCTURED,
};

static uint8_t byte_at(Bytes bytes, size_t offset)
{
    return offset < bytes.size ? (uint8_t)bytes.data[offset] : 0;
}

/* Both yield less than was asked for at the end of the part. */
static Bytes take_bytes(Bytes *rest, size_t size)
{
    Bytes taken = {rest->data, size < rest->size ? size : rest->size};

    *rest = bytes_skip(*rest, size);
    return taken;
}

static uint32_t take_count(Bytes *rest)
{
    return word_at(take_bytes(rest, 4), 0);
}

static bool read_bindings(Interface *interface, Bytes *rest)
{
    uint32_t count = take_count(rest), size = count ? take_count(rest) : BINDING_BYTES;

    if (size < BINDING_BYTES || count > rest->size / size)
        return false;
    interface->bindings = memory_zeroed(count, sizeof(Binding));
    while (interface->binding_count < count) {
        Bytes record = take_bytes(rest, size);
        uint32_t type = word_at(record, 0), kind = word_at(record, 4);

        if (!type || type >= COUNT_OF(classes))
            return false;
        interface->bindings[interface->binding_count++] = (Binding){
            .class = classes[type],
            .shape = kind < COUNT_OF(shapes) ? shapes[kind] : SHAPE_NONE,
            .space = word_at(record, 1),
            .first = word_at(record, 2),
            .last = word_at(record, 3),
        };
    }
    return true;
}

static void read_interpolation(Signature *inputs, Bytes record)
{
    uint8_t rows = byte_at(record, 8), first_row = byte_at(record, 9),
            columns = byte_at(record, 10);

    for (size_t i = 0; columns & ELEMENT_HAS_ROW && i < inputs->count; i++) {
        SignatureElement *element = &inputs->elements[i];

        if (element->row - first_row < rows && element->mask >> (columns >> 4 & 3) & 1)
            element->interpolation = byte_at(record, 13);
    }
}

bool pipeline_state_read(Interface *interface, const Container *container, Result *result)
{
    Bytes rest;

    if (!container_part(container, "PSV0", &rest))
        return container_corrupt(result, "the DXIL has no PSV0 part");

    Bytes info = take_bytes(&rest, take_count(&rest));
    if (info.size <= INPUT_COUNT_AT || !read_bindings(interface, &rest))
        return container_corrupt(result, "the PSV0 part is malformed");
    if (byte_at(info, STAGE_AT) >= STAGE_COUNT)
        return result_fail(result, STATUS_COMPILE_ERROR, "DXIL shader kind %u is not supported",
                           byte_at(info, STAGE_AT));
    interface->stage = byte_at(info, STAGE_AT);
    for (size_t i = 0; i < COUNT_OF(state_fields); i++)
        if (state_fields[i].stage == interface->stage)
            interface->state[state_fields[i].state] =
                word_at(bytes_skip(info, state_fields[i].at), 0) & state_fields[i].mask;

    take_bytes(&rest, take_count(&rest));             /* names */
    take_bytes(&rest, 4 * (size_t)take_count(&rest)); /* semantic indices */
    uint32_t size = take_count(&rest);
    for (unsigned i = 0; interface->stage == STAGE_PIXEL && i < byte_at(info, INPUT_COUNT_AT); i++)
        read_interpolation(&interface->signatures[SIGNATURE_INPUT], take_bytes(&rest, size));
    return true;
}
