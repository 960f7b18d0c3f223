/* Writes the entry point of each stage: its attributes, its parameters, and the calls of the code.
 */

#include <string.h>

#include "passes/dxbc/hlsl/writer.h"

#define STATE_WORD(writer, state, words) state_word(writer, state, words, COUNT_OF(words))

static const char *const domains[] = {NULL, "isoline", "tri", "quad"};
static const char *const partitionings[] = {NULL, "integer", "pow2", "fractional_odd",
                                            "fractional_even"};
static const char *const tessellator_outputs[] = {NULL, "point", "line", "triangle_cw",
                                                  "triangle_ccw"};
static const char *const streams[] = {
    [1] = "PointStream", [3] = "LineStream", [5] = "TriangleStream"};
static const char *const primitives[] = {NULL,       "point",         "line",
                                         "triangle", [6] = "lineadj", "triangleadj"};
static const unsigned primitive_vertices[COUNT_OF(primitives)] = {0, 1, 2, 3, [6] = 4, 6};

static const char *state_word(Writer *writer, State state, const char *const *words, size_t count)
{
    uint32_t value = writer->interface->state[state];

    if (value < count && words[value])
        return words[value];
    return writer_refuse(writer, "a shader whose %s is %u", interface_state_name(state), value);
}

static const char *geometry_parameters(Writer *writer, bool with_types)
{
    uint32_t primitive = writer->interface->state[STATE_INPUT_PRIMITIVE];
    const char *list = "input";

    if (primitive >= COUNT_OF(primitives))
        return writer_refuse(writer, "a geometry shader that reads patches");
    if (with_types)
        list = writer_format(writer, "Input input[%u]", primitive_vertices[primitive]);
    for (uint32_t i = 0; i < writer->stream_count; i++) {
        const char *name = writer_format(writer, "stream%u", i);

        if (with_types)
            name = writer_format(writer, "inout %s<Output%.0u> %s",
                                 STATE_WORD(writer, STATE_OUTPUT_TOPOLOGY, streams), i, name);
        list = writer_join(writer, list, name);
    }
    return list;
}

static const char *hull_parameters(Writer *writer, bool with_types)
{
    const uint32_t *state = writer->interface->state;
    const char *input =
        with_types ? writer_format(writer, "InputPatch<Input, %u> input", state[STATE_INPUT_POINTS])
                   : "input";

    if (!writer_in_patch_phase(writer) || !state[STATE_OUTPUT_POINTS])
        return input;
    return writer_join(writer, input,
                       with_types ? writer_format(writer, "OutputPatch<Output, %u> points",
                                                  state[STATE_OUTPUT_POINTS])
                                  : "points");
}

const char *entry_parameters(Writer *writer, bool with_types)
{
    switch (writer->program->stage) {
    case STAGE_COMPUTE:
        return "";
    case STAGE_GEOMETRY:
        return geometry_parameters(writer, with_types);
    case STAGE_HULL:
        return hull_parameters(writer, with_types);
    case STAGE_DOMAIN:
        return with_types ? writer_format(writer, "OutputPatch<Input, %u> input, Patch patch",
                                          writer->interface->state[STATE_INPUT_POINTS])
                          : "input, patch";
    default:
        return with_types ? "Input input" : "input";
    }
}

static void begin_entry(Writer *writer, const char *head)
{
    const char *parameters = entry_parameters(writer, true);

    if (writer->program->stage == STAGE_GEOMETRY)
        parameters = writer_format(
            writer, "%s %s", STATE_WORD(writer, STATE_INPUT_PRIMITIVE, primitives), parameters);
    writer_line(writer, "%s(%s) {", head, registers_entry_parameters(writer, parameters));
    registers_write_entry_stores(writer);
}

static void write_return(Writer *writer, SignatureKind kind)
{
    signatures_write_output(writer, kind, 0);
    writer_line(writer, "return output;");
}

static void write_patch_function(Writer *writer)
{
    writer->phase_kind = OP_HS_FORK_PHASE;
    begin_entry(writer, "Patch patch_constants");
    buffer_append_bytes(writer->out, buffer_bytes(&writer->patch_calls));
    write_return(writer, SIGNATURE_PATCH_CONSTANT);
    writer_line(writer, "}");
    writer->phase_kind = OP_HS_CONTROL_POINT_PHASE;
}

static void write_hull_attributes(Writer *writer)
{
    const uint32_t *state = writer->interface->state;
    float most;

    memcpy(&most, &state[STATE_MOST_TESSELLATION], sizeof(most));
    writer_line(writer, "[partitioning(\"%s\")]",
                STATE_WORD(writer, STATE_PARTITIONING, partitionings));
    writer_line(writer, "[outputtopology(\"%s\")]",
                STATE_WORD(writer, STATE_TESSELLATOR_OUTPUT, tessellator_outputs));
    writer_line(writer, "[outputcontrolpoints(%u)]", state[STATE_OUTPUT_POINTS]);
    writer_line(writer, "[patchconstantfunc(\"patch_constants\")]");
    if (state[STATE_MOST_TESSELLATION])
        writer_line(writer, "[maxtessfactor(%#.9g)]", most);
}

static void write_attributes(Writer *writer)
{
    const uint32_t *state = writer->interface->state;
    ProgramStage stage = writer->program->stage;

    if (stage == STAGE_PIXEL && state[STATE_GLOBAL_FLAGS] & GLOBAL_EARLY_DEPTH_STENCIL)
        writer_line(writer, "[earlydepthstencil]");
    if (stage == STAGE_COMPUTE)
        writer_line(writer, "[numthreads(%u, %u, %u)]", state[STATE_THREADS_X],
                    state[STATE_THREADS_Y], state[STATE_THREADS_Z]);
    if (stage == STAGE_GEOMETRY)
        writer_line(writer, "[maxvertexcount(%u)]", state[STATE_MOST_VERTICES]);
    if (state[STATE_GS_INSTANCES])
        writer_line(writer, "[instance(%u)]", state[STATE_GS_INSTANCES]);
    if (stage == STAGE_HULL || stage == STAGE_DOMAIN)
        writer_line(writer, "[domain(\"%s\")]", STATE_WORD(writer, STATE_DOMAIN, domains));
    if (stage == STAGE_HULL)
        write_hull_attributes(writer);
}

void entry_write(Writer *writer, const bool *keep)
{
    ProgramStage stage = writer->program->stage;
    bool returns = stage != STAGE_COMPUTE && stage != STAGE_GEOMETRY &&
                   writer->interface->signatures[SIGNATURE_OUTPUT].count;
    bool passes_through = stage == STAGE_HULL && !writer->main_calls.size;

    writer->declared[FILE_OUTPUT_POINT_ID] |= passes_through;
    if (stage == STAGE_HULL)
        write_patch_function(writer);
    write_attributes(writer);
    begin_entry(writer, returns ? "Output main" : "void main");
    resources_write_keepers(writer, keep);
    buffer_append_bytes(writer->out, buffer_bytes(&writer->main_calls));
    if (passes_through)
        signatures_write_pass_through(writer);
    if (returns)
        write_return(writer, SIGNATURE_OUTPUT);
    writer_line(writer, "}");
}
