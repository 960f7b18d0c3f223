/* The shader stages as SPIR-V, Direct3D and our options each name them. */
#pragma once

#include <stdint.h>

typedef struct {
    const char *name;
    const char *short_name; /* the file extension of a GLSL source */
    const char *profile;    /* what its HLSL profiles start with */
    uint32_t spirv;         /* SpvExecutionModel */
    uint32_t direct3d;      /* the program type in a DXBC or DXIL version word */
} ExecutionModel;

/* Each gives NULL when there is no such stage. */
const ExecutionModel *execution_model_named(const char *name);
const ExecutionModel *execution_model_of_spirv(uint32_t model);
const ExecutionModel *execution_model_of_direct3d(uint32_t program_type);
