/* A DXBC container, read whole. It starts as {} and borrows the container's bytes. */
#pragma once

#include "passes/dxbc/interface.h"

typedef struct {
    Container container;
    Program program;
    Interface interface;
} DxbcShader;

/* Free the shader either way. */
static inline bool dxbc_shader_read(DxbcShader *shader, Bytes bytes, Result *result)
{
    return container_open(&shader->container, bytes, result) &&
           program_decode(&shader->program, &shader->container, result) &&
           interface_of_dxbc(&shader->interface, &shader->container, &shader->program, result);
}

static inline void dxbc_shader_free(DxbcShader *shader)
{
    interface_free(&shader->interface);
    program_free(&shader->program);
}
