#include "daemon/worker/pages.h"

#include <sys/mman.h>
#include <sys/resource.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* Linux 6.1 */
#endif

bool pages_map(void *start, size_t size, bool is_for_blocks)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;

    if (mmap(start, size, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED)
        return false;
    if (is_for_blocks)
        madvise(start, size, MADV_HUGEPAGE);
    return true;
}

void pages_discard(void *start, size_t size)
{
    madvise(start, size, MADV_DONTNEED);
}

void pages_settle(void *start, size_t size, size_t most)
{
    /* Writing to what the base worker allocated has split its huge pages, and fork copies faster
     * when they are whole. */
    madvise(start, size, MADV_COLLAPSE);
    setrlimit(RLIMIT_AS, &(struct rlimit){most, most});
}
