/* Writes a build's files. A bundle's code is held, each distinct blob once, until its last job has
 * ended, and its file is written only if all of them succeeded. */
#pragma once

#include "client/cli/build/guard.h"
#include "client/cli/build/plan.h"

typedef struct Outputs Outputs;

Outputs *outputs_new(const Plan *plan, Guard *guard);
/* `result` is NULL for a job that failed. A failure to write goes in the report. */
void outputs_take(Outputs *outputs, size_t index, const scd_result *result, Report *report);
void outputs_free(Outputs *outputs);

/* Writes a file unless it holds these bytes already, and makes its directory. Gives 0 or errno. */
int output_update(const char *path, Bytes contents, unsigned directory_mode);
bool output_write(Report *report, const char *path, Bytes contents);
