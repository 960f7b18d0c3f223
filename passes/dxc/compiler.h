/* DXC for other passes: the job's toolchain, as a compiler and as a source of COM objects.
 * A missing toolchain fails the result with a message on how to get one. */
#pragma once

#include "passes/dxc/com.h"
#include "passes/pass.h"

/* Compiles generated HLSL, which includes no files, with dxc's own arguments ("-T", "ps_6_0", ...).
 * Sets the "object" output and appends to the diagnostics, or fails the result. */
bool dxc_compile_text(const PassContext *context, Bytes text, const StringList *arguments,
                      Result *result);

/* DxcCreateInstance of the job's toolchain. NULL, with the result failed, when it cannot. */
Com *dxc_create(const PassContext *context, const Guid *class_id, const Guid *interface_id,
                Result *result);

/* For Pass.version and Pass.warm of any pass that uses DXC. Warming twice costs nothing more. */
char *dxc_version(void);
void dxc_warm(const Request *dialect);
