/* What DXBC and DXIL have in common for reflection: the signatures in the container, and Direct3D's
 * way of describing bindings and types, which an RDEF part stores and DXC returns. */
#pragma once

#include "passes/dxbc/container.h"
#include "passes/reflection/schema.h"

/* Laid out as D3D12_SHADER_INPUT_BIND_DESC. */
typedef struct {
    const char *name;
    uint32_t input_type; /* D3D_SHADER_INPUT_TYPE */
    uint32_t first, count, flags, return_type;
    uint32_t dimension; /* D3D_SRV_DIMENSION */
    uint32_t samples, space, id;
} Direct3dBinding;

enum {
    INPUT_CONSTANT_BUFFER = 0,
    INPUT_TEXTURE = 2,
    INPUT_SAMPLER = 3,
    INPUT_TYPED_UAV = 4,
    INPUT_RAW = 7,
    INPUT_RAW_UAV = 8,
};

/* Laid out as D3D12_SHADER_TYPE_DESC. */
typedef struct {
    uint32_t class;  /* D3D_SHADER_VARIABLE_CLASS */
    uint32_t scalar; /* D3D_SHADER_VARIABLE_TYPE */
    uint32_t rows, columns, elements, member_count, offset;
    const char *name;
} Direct3dType;

/* A variable of a constant buffer, or a member of a struct. */
typedef struct {
    const char *name;
    uint32_t offset;
    Direct3dType type;
    const void *type_handle; /* whatever its reader needs to find the members */
} Direct3dField;

typedef struct {
    /* Fails the result when it gives false. */
    bool (*read_member)(void *state, const Direct3dField *parent, uint32_t index,
                        Direct3dField *member);
    void *state;
} Direct3dReader;

bool direct3d_add_signatures(Reflection *reflection, const Container *container,
                             const ExecutionModel *stage);

bool direct3d_add_binding(Reflection *reflection, const Direct3dBinding *binding);
/* Returns the list for direct3d_add_variable, or NULL. */
cJSON *direct3d_add_constant_buffer(Reflection *reflection, const Direct3dBinding *binding,
                                    int64_t size);
/* `sole_owner` is the buffer's name when this is its only variable, and NULL otherwise. */
bool direct3d_add_variable(Reflection *reflection, const Direct3dReader *reader, cJSON *list,
                           const Direct3dField *variable, const char *sole_owner);
