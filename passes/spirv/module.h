/* A SPIR-V binary whose structure has been checked, as aligned words in this machine's byte order.
 * It starts as {} and owns its words; free it whether or not reading succeeded. */
#pragma once

#include "protocol/result.h"

enum {
    SPIRV_HEADER_WORDS = 5
};

typedef struct {
    uint32_t *words;
    size_t count;
    bool from_essl; /* its OpSource names OpenGL ES */
} SpirvModule;

/* Refuses a binary that is cut short or is no module. */
bool spirv_module_read(Bytes input, SpirvModule *module, Result *result);

Bytes spirv_module_bytes(const SpirvModule *module);
void spirv_module_free(SpirvModule *module);
