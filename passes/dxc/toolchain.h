/* The DXC libraries of this process. They are loaded once, before any fork, and never unloaded. */
#pragma once

#include "passes/pass.h"

/* Loads one library under the spec's name. A failure's cause is returned, and becomes the error of
 * each job that wants this toolchain. Adds to `watched` every path whose coming, going or changing
 * would alter what gets loaded. */
const char *dxc_toolchain_load(const ToolchainSpec *spec, StringList *watched);
