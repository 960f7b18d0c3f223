/* The front end that takes ShaderMake's command line and its .cfg files, and turns each line into
 * the dxc command that ShaderMake would have run. */
#pragma once

#include "client/cli/build/args.h"
#include "client/cli/build/plan.h"

/* Checks ShaderMake's options, and points SHADERCD_DXC at the library beside --compiler. */
bool shadermake_accept(const Args *options, Report *report);
/* Checks the options that a line may give too. */
bool shadermake_check_shared(const Args *args, Report *report);
bool shadermake_is_spirv(const Args *options);

/* Appends the dxc arguments for a line, all but the source. `output` is its binary's path, and
 * `base` is where relative include directories start. */
void shadermake_arguments(const Args *options, const Args *line, const char *base,
                          const char *output, StringList *words);

/* Takes Args. */
PlanLoader shadermake_load;
