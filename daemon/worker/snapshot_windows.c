#include "daemon/worker/snapshot.h"

#include <string.h>

#include "daemon/worker/heap.h"
#include "daemon/worker/modules.h"
#include "daemon/worker/pages.h"
#include "protocol/control.h"
#include "support/process.h"
#include "support/win32.h"

/* Set before the copies are made, so restoring leaves it as it is. */
static struct {
    HeapExtent heap;
    char *heap_copy, *state_copy;
} kept;

static char *map_outside_heap(size_t size)
{
    char *start = VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);

    if (!start)
        process_end(JOB_EXIT_OUT_OF_MEMORY);
    return start;
}

void snapshot_take(size_t memory_limit)
{
    const Regions *state = modules_state();
    size_t state_size = 0;

    heap_prepare_children(memory_limit);
    heap_restart();
    kept.heap = heap_extent();

    size_t heap_size = (size_t)(kept.heap.used_end - kept.heap.start);
    for (size_t i = 0; i < state->count; i++)
        state_size += state->items[i].size;
    kept.heap_copy = memcpy(map_outside_heap(heap_size), kept.heap.start, heap_size);
    kept.state_copy = map_outside_heap(state_size);

    char *copy = kept.state_copy;
    for (size_t i = 0; i < state->count; copy += state->items[i++].size)
        memcpy(copy, state->items[i].start, state->items[i].size);
}

/* The system lists the pages that any job so far has written to. They are few, and the same ones.
 */
static void restore_warm_pages(void)
{
    void *written[GROWTH / PAGE];

    for (char *step = kept.heap.start; step < kept.heap.used_end; step += GROWTH) {
        size_t rest = (size_t)(kept.heap.used_end - step);
        ULONG_PTR count = COUNT_OF(written);
        if (GetWriteWatch(0, step, rest < GROWTH ? rest : GROWTH, written, &count, &(ULONG){}))
            abort();
        for (size_t i = 0; i < count; i++)
            memcpy(written[i], kept.heap_copy + ((char *)written[i] - kept.heap.start), PAGE);
    }
}

static void clear_job_pages(HeapExtent now)
{
    char *end = now.used_end < kept.heap.mapped_end ? now.used_end : kept.heap.mapped_end;

    memset(kept.heap.used_end, 0, (size_t)(end - kept.heap.used_end));
    for (char *step = kept.heap.mapped_end; step < now.mapped_end; step += GROWTH)
        VirtualFree(step, 0, MEM_RELEASE);
}

void snapshot_restore(void)
{
    const Regions *state = modules_state();
    const char *copy = kept.state_copy;

    clear_job_pages(heap_extent());
    restore_warm_pages();
    for (size_t i = 0; i < state->count; copy += state->items[i++].size)
        if (memcmp(state->items[i].start, copy, state->items[i].size) != 0)
            memcpy(state->items[i].start, copy, state->items[i].size);
}
