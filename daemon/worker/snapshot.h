/* The memory of a warm worker, kept so that every job can start from it. */
#pragma once

#include <stddef.h>

/* Both are called while no other thread of ours runs. Restoring puts back every variable of the
 * worker and its compilers, and undoes every allocation. */
void snapshot_take(size_t memory_limit);
void snapshot_restore(void);
