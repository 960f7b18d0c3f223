/* Gathers the diagnostics of many jobs, so that each is printed once, with how many jobs gave it
 * and an example. Problems starts as {}. */
#pragma once

#include "client/cli/build/plan.h"
#include "support/table.h"

typedef struct Problem Problem;

typedef struct {
    Table by_heading;
    Problem **items;
    size_t count;
} Problems;

void problems_add(Problems *problems, size_t job, Bytes text);
/* Appends them in the order of the plan's jobs, and leaves `problems` empty. */
void problems_flush(Problems *problems, const Plan *plan, Buffer *text);
