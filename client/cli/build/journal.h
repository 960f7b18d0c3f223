/* The per-job records of --report and --trace, as JSON. A Journal starts as {}. */
#pragma once

#include "client/cli/build/guard.h"
#include "client/cli/build/plan.h"

typedef struct {
    const char *report_path, *trace_path; /* either may be NULL */
    Buffer jobs, events;
    uint64_t *lane_ends; /* when each row of the trace is next free */
    size_t lane_count;
} Journal;

typedef struct {
    const scd_result *result; /* NULL for a job that never made a request */
    const Report *report;
    uint64_t submitted, ended; /* microseconds since the build began */
} Ending;

void journal_add(Journal *journal, const Plan *plan, size_t index, const Ending *ending);
/* Writes the files, and frees what the journal holds. */
void journal_close(Journal *journal, Guard *guard, Report *report);
