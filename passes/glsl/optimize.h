/* The optimizer as shaderc runs it, as a step of its own. */
#pragma once

#include "passes/pass.h"

bool glsl_optimize(const PassContext *context, Bytes module, Result *result);

/* For the module that the front end has left in the result's object. */
bool glsl_optimize_or_pause(const PassContext *context, Result *result);
