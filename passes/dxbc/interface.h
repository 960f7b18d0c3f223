/* What an application sees of a shader, in one form for DXBC and DXIL: stage, signatures, bindings
 * and fixed state. It starts as {}, owns its arrays, and borrows the container's bytes. */
#pragma once

#include "passes/dxbc/program.h"

typedef enum {
    BINDING_CBV,
    BINDING_SAMPLER,
    BINDING_SRV,
    BINDING_UAV,
} BindingClass;

/* Numbered as in DXBC. */
typedef enum {
    SHAPE_NONE, /* a constant buffer or a sampler */
    SHAPE_BUFFER,
    SHAPE_1D,
    SHAPE_2D,
    SHAPE_2D_MULTISAMPLED,
    SHAPE_3D,
    SHAPE_CUBE,
    SHAPE_1D_ARRAY,
    SHAPE_2D_ARRAY,
    SHAPE_2D_MULTISAMPLED_ARRAY,
    SHAPE_CUBE_ARRAY,
    SHAPE_RAW,
    SHAPE_STRUCTURED,
    SHAPE_COUNT,
} BindingShape;

#define BINDING_UNBOUNDED UINT32_MAX

typedef struct {
    BindingClass class;
    BindingShape shape;
    uint32_t space, first, last; /* registers; `last` may be BINDING_UNBOUNDED */

    /* Known for DXBC only. */
    uint32_t id;   /* what operands call it */
    uint32_t size; /* bytes in a constant buffer (0 for any) or in a structure */
    const Instruction *declaration;
} Binding;

/* Values are numbered as in DXBC, and 0 where the stage has none. */
typedef enum {
    STATE_THREADS_X,
    STATE_THREADS_Y,
    STATE_THREADS_Z,
    STATE_INPUT_POINTS,
    STATE_OUTPUT_POINTS,
    STATE_DOMAIN,
    STATE_TESSELLATOR_OUTPUT,
    STATE_INPUT_PRIMITIVE,
    STATE_OUTPUT_TOPOLOGY,
    STATE_MOST_VERTICES,

    /* DXIL keeps the rest in its bitcode alone, so they are known for DXBC only. */
    STATE_PARTITIONING,
    STATE_MOST_TESSELLATION, /* the bits of a float */
    STATE_GS_INSTANCES,
    STATE_GLOBAL_FLAGS,
    STATE_COUNT,
} State;

enum {
    GLOBAL_REFACTORING_ALLOWED = 1 << 0,
    GLOBAL_EARLY_DEPTH_STENCIL = 1 << 2,
};

typedef struct {
    ProgramStage stage;
    Signature signatures[SIGNATURE_KIND_COUNT];
    Binding *bindings; /* of DXBC, in the order of class and id */
    size_t binding_count;
    uint32_t state[STATE_COUNT];
    uint32_t features;    /* the optional hardware features that it needs */
    Bytes root_signature; /* empty when there is none */
} Interface;

/* Free the interface either way. The first borrows from the program too. */
bool interface_of_dxbc(Interface *interface, const Container *container, const Program *program,
                       Result *result);
bool interface_of_dxil(Interface *interface, const Container *container, Result *result);
void interface_free(Interface *interface);

/* The binding that a DXBC operand names, or NULL. */
const Binding *interface_binding(const Interface *interface, const Operand *operand);

const char *interface_state_name(State state);

/* 'b', 's', 't' or 'u'. */
char binding_letter(const Binding *binding);
