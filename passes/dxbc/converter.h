/* Microsoft's own converter from DXBC to DXIL, dxilconv.dll, which only Windows has. */
#pragma once

#include "passes/pass.h"

/* Loads and warms it, if it is there. */
void converter_load(void);

/* Its file; NULL where it is not loaded. */
const char *converter_path(void);

bool converter_run(const PassContext *context, Bytes dxbc, Result *result);
