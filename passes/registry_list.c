/* A new pass needs only its line here. */

#include "passes/registry.h"

#define PASSES(X)                                                                                  \
    X(pass_glsl_spirv)                                                                             \
    X(pass_hlsl_dxil)                                                                              \
    X(pass_hlsl_spirv)                                                                             \
    X(pass_spirv_optimize)                                                                         \
    X(pass_spirv_validate)                                                                         \
    X(pass_spirv_assemble)                                                                         \
    X(pass_spirv_disassemble)                                                                      \
    X(pass_spirv_to_msl)                                                                           \
    X(pass_spirv_to_hlsl)                                                                          \
    X(pass_spirv_to_glsl)                                                                          \
    X(pass_spirv_to_essl)                                                                          \
    X(pass_dxbc_hlsl)                                                                              \
    X(pass_dxbc_dxil)                                                                              \
    X(pass_dxbc_to_spirv)                                                                          \
    X(pass_spirv_reflect)                                                                          \
    X(pass_dxbc_reflect)                                                                           \
    X(pass_dxil_reflect)

#define DECLARE(pass) extern const Pass pass;
#define LIST(pass) &(pass),

PASSES(DECLARE)

const Pass *const registry_passes[] = {PASSES(LIST) NULL};
