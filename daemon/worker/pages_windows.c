/* Each step of GROWTH is an allocation of its own, and no call may reach across two. */
#include "daemon/worker/pages.h"

#include "support/win32.h"

static size_t within_step(const char *start, size_t size)
{
    size_t rest = GROWTH - (uintptr_t)start % GROWTH;

    return size < rest ? size : rest;
}

bool pages_map(void *start, size_t size, bool is_for_blocks)
{
    DWORD kind = MEM_RESERVE | MEM_COMMIT | (is_for_blocks ? MEM_WRITE_WATCH : 0);

    for (size_t done = 0; done < size; done += GROWTH)
        if (!VirtualAlloc((char *)start + done, GROWTH, kind, PAGE_READWRITE))
            return false;
    return true;
}

void pages_discard(void *start, size_t size)
{
    for (char *at = start, *end = at + size; at < end;) {
        size_t part = within_step(at, (size_t)(end - at));
        if (!VirtualFree(at, part, MEM_DECOMMIT) ||
            !VirtualAlloc(at, part, MEM_COMMIT, PAGE_READWRITE))
            abort();
        at += part;
    }
}

/* From now on the system notes which of them are written to. The job object has the cap. */
void pages_settle(void *start, size_t size, size_t most)
{
    for (size_t done = 0; done < size; done += GROWTH)
        ResetWriteWatch((char *)start + done, within_step(start, size - done));
}
