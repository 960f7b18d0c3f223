/* Every pass there is. The list is constant, and registry_open loads what the passes need, once,
 * before any job: nothing can be registered later. */
#pragma once

#include "passes/pass.h"

/* Ends with NULL. Of two equally short chains, the one with earlier passes is taken. */
extern const Pass *const registry_passes[];

/* Loads the compilers in `toolchains`: a JSON list of {kind, name, path}. Adds to each entry
 * `watched`, the paths whose change would alter what it loads, and any `problem`. */
void registry_open(cJSON *toolchains);

/* What a worker tells the daemon once it has loaded them: those toolchains, which this takes over,
 * and the passes with their versions, options and outputs. */
cJSON *registry_greeting(cJSON *toolchains, const char *identity);
