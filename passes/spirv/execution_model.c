#include "passes/spirv/execution_model.h"

#include <spirv/unified1/spirv.h>
#include <strings.h>

#include "support/memory.h"

static const ExecutionModel models[] = {
    {"vertex", "vert", "vs", SpvExecutionModelVertex, 1},
    {"tesscontrol", "tesc", "hs", SpvExecutionModelTessellationControl, 3},
    {"tesseval", "tese", "ds", SpvExecutionModelTessellationEvaluation, 4},
    {"geometry", "geom", "gs", SpvExecutionModelGeometry, 2},
    {"fragment", "frag", "ps", SpvExecutionModelFragment, 0},
    {"compute", "comp", "cs", SpvExecutionModelGLCompute, 5},
    {"task", "task", "as", SpvExecutionModelTaskEXT, 14},
    {"mesh", "mesh", "ms", SpvExecutionModelMeshEXT, 13},
    {"task", "task", "as", SpvExecutionModelTaskNV, 14},
    {"mesh", "mesh", "ms", SpvExecutionModelMeshNV, 13},
    {"raygen", "rgen", "lib", SpvExecutionModelRayGenerationKHR, 7},
    {"intersection", "rint", "lib", SpvExecutionModelIntersectionKHR, 8},
    {"anyhit", "rahit", "lib", SpvExecutionModelAnyHitKHR, 9},
    {"closesthit", "rchit", "lib", SpvExecutionModelClosestHitKHR, 10},
    {"miss", "rmiss", "lib", SpvExecutionModelMissKHR, 11},
    {"callable", "rcall", "lib", SpvExecutionModelCallableKHR, 12},
    {"kernel", "kernel", "cs", SpvExecutionModelKernel, UINT32_MAX},
    {"library", "library", "lib", UINT32_MAX, 6},
    {"node", "node", "lib", UINT32_MAX, 15},
};

const ExecutionModel *execution_model_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (strcasecmp(models[i].name, name) == 0 || strcasecmp(models[i].short_name, name) == 0)
            return &models[i];
    return NULL;
}

const ExecutionModel *execution_model_of_spirv(uint32_t model)
{
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (models[i].spirv == model)
            return &models[i];
    return NULL;
}

const ExecutionModel *execution_model_of_direct3d(uint32_t program_type)
{
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (models[i].direct3d == program_type)
            return &models[i];
    return NULL;
}
