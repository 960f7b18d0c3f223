#include "client/cli/build/schedule.h"

#include <inttypes.h>

#include "client/cli/build/outputs.h"
#include "client/cli/build/text.h"
#include "support/file.h"
#include "support/locations.h"

enum {
    SHORTEST_REMEMBERED = 20000, /* microseconds; shorter jobs gain more from staying together */
    RECORD_SIZE = 8              /* a job's name and its time */
};

typedef struct {
    uint64_t longest_in_bundle, longest;
    uint32_t job;
} Rank;

/* NULL when there is no cache directory. */
static char *times_path(const Plan *plan)
{
    char *cache = cache_directory(), *manifest = path_absolute(plan->path), *path = NULL;
    Job first = {};

    /* One ShaderMake config is built for each platform in turn. */
    if (plan->count)
        plan_describe(plan, 0, &first);
    if (cache)
        path = string_format("%s/times/%016" PRIx64, cache,
                             text_hash(text_hash(0, manifest), first.target));
    job_free(&first);
    free(manifest);
    free(cache);
    return path;
}

uint32_t *schedule_recall(const Plan *plan)
{
    uint32_t *times = memory_zeroed(plan->count, sizeof *times);
    char *path = times_path(plan);
    Buffer file = {};
    Table records = {};

    if (path)
        file_read(path, (size_t)LIMIT_BUILD_JOBS * RECORD_SIZE, &file);
    for (size_t at = 0; at + RECORD_SIZE <= file.size; at += RECORD_SIZE)
        table_put(&records, (Bytes){file.data + at, 4}, file.data + at + 4);
    for (size_t i = 0; i < plan->count; i++) {
        const char *time = table_get(&records, TABLE_KEY(plan->slots[i].name));
        if (time)
            bytes_read_u32((Bytes){time, 4}, 0, &times[i]);
    }
    table_free(&records, NULL);
    buffer_free(&file);
    free(path);
    return times;
}

void schedule_remember(const Plan *plan, const uint32_t *times)
{
    char *path = times_path(plan);
    Buffer file = {};

    for (size_t i = 0; i < plan->count; i++) {
        if (times[i] >= SHORTEST_REMEMBERED) {
            buffer_append(&file, &plan->slots[i].name, 4);
            buffer_append_u32(&file, times[i]);
        }
    }
    if (path && file.size)
        output_update(path, buffer_bytes(&file), 0700);
    buffer_free(&file);
    free(path);
}

static int compare_ranks(const void *left, const void *right)
{
    const Rank *first = left, *second = right;

    if (first->longest_in_bundle != second->longest_in_bundle)
        return first->longest_in_bundle > second->longest_in_bundle ? -1 : 1;
    if (first->longest != second->longest)
        return first->longest > second->longest ? -1 : 1;
    return (first->job > second->job) - (first->job < second->job);
}

void schedule_sort(const Plan *plan, const uint32_t *times, uint32_t *jobs, size_t count)
{
    uint32_t *longest = memory_zeroed(plan->bundle_count + 1, sizeof *longest);
    Rank *ranks = memory_zeroed(count, sizeof *ranks);

    for (size_t i = 0; i < plan->count; i++)
        if (times[i] > longest[plan->slots[i].bundle])
            longest[plan->slots[i].bundle] = times[i];
    for (size_t i = 0; i < count; i++) {
        uint32_t bundle = plan->slots[jobs[i]].bundle, time = times[jobs[i]];
        uint64_t leading = bundle ? longest[bundle] : time;
        ranks[i] = (Rank){leading << 32 | (UINT32_MAX - bundle), time, jobs[i]};
    }
    qsort(ranks, count, sizeof *ranks, compare_ranks);
    for (size_t i = 0; i < count; i++)
        jobs[i] = ranks[i].job;
    free(ranks);
    free(longest);
}
