/* Gives compiled DXIL the registers and the root signature of the DXBC that it came from, by way of
 * DXC's own disassembler, assembler and validator. */
#pragma once

#include "passes/dxbc/interface.h"
#include "passes/pass.h"

/* Replaces the result's object with one that is validated and signed again. */
bool reassemble_like(const PassContext *context, const Interface *source, Result *result);
