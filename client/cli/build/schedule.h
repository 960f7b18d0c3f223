/* Orders a build's jobs, longest first, by the times that the cache directory remembers for its
 * manifest. A missing or damaged file only leaves the order as the manifest has it. */
#pragma once

#include "client/cli/build/plan.h"

/* Microseconds by job; 0 where the job is new or short. The array is the caller's. */
uint32_t *schedule_recall(const Plan *plan);
void schedule_remember(const Plan *plan, const uint32_t *times);

/* Sorts job numbers. A bundle's jobs stay together, so that few archives are open at a time. */
void schedule_sort(const Plan *plan, const uint32_t *times, uint32_t *jobs, size_t count);
