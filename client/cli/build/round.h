/* Runs a plan's jobs once, on one snapshot of the disk, and prints what went wrong. */
#pragma once

#include "client/cli/build/guard.h"
#include "client/cli/build/plan.h"

typedef struct {
    const char *path; /* of the manifest or the config */
    PlanLoader *load;
    const void *load_options;
    unsigned flags; /* SCD_VERIFY and the like */
    const char *report_path, *trace_path;
    Guard *guard;
} Build;

/* Sees each job end. `result` is NULL for a job that made no request. */
typedef void JobObserver(void *context, size_t job, const scd_result *result, bool failed);

/* Loads and checks the plan, or prints why not. The plan must be freed either way. */
bool round_plan(const Build *build, Plan *plan);

/* Runs the jobs that `selected` marks, which must be whole bundles; with NULL, all of them.
 * `observe` may be NULL. Returns the exit code. */
int round_run(scd_client *client, const Build *build, const Plan *plan, const bool *selected,
              JobObserver *observe, void *context);
