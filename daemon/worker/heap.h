/* The worker's malloc. It serves one thread, from huge pages at a fixed address, so that a job's
 * pointers depend only on what the job itself does. */
#pragma once

#include <stddef.h>

/* Starts a fresh heap in a process that was just forked. What was allocated before stays valid and
 * is never reused, so the pages shared with the parent stay clean. */
void heap_restart(void);

/* Using more than this since the restart ends the process with JOB_EXIT_OUT_OF_MEMORY. */
void heap_set_limit(size_t limit);

/* From now on hands blocks out in another order, filled with junk, to expose a compiler whose
 * output depends on addresses or on memory that it never wrote. */
void heap_scramble(void);

/* Maps what the next heap_restart starts in, so that each child need not. Also caps the address
 * space, which holds even for code that does not go through malloc. */
void heap_prepare_children(size_t limit);

/* The rest is for putting a heap back as it was. */

typedef struct {
    char *start, *used_end, *mapped_end;
} HeapExtent;

HeapExtent heap_extent(void);
bool heap_holds(const void *block);
size_t heap_block_size(const void *block);
