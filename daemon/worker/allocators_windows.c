#include "daemon/worker/allocators.h"

#include <stdckdint.h>
#include <string.h>

#include "daemon/worker/heap.h"
#include "passes/dxc/com.h"

enum {
    MOST_HEAPS = 64
};

static DWORD heap_thread;

void modules_give_heap_to(unsigned long thread)
{
    heap_thread = thread;
}

static size_t list_heaps(HANDLE heaps[MOST_HEAPS])
{
    DWORD count = GetProcessHeaps(MOST_HEAPS, heaps);

    if (count > MOST_HEAPS)
        abort();
    return count;
}

static void *allocate(size_t size)
{
    return GetCurrentThreadId() == heap_thread ? malloc(size)
                                               : HeapAlloc(GetProcessHeap(), 0, size);
}

static void release(void *block)
{
    if (GetCurrentThreadId() == heap_thread)
        free(block);
}

static size_t measure(void *block)
{
    HANDLE heaps[MOST_HEAPS];

    if (!block || heap_holds(block))
        return heap_block_size(block);
    for (size_t i = 0, count = list_heaps(heaps); i < count; i++)
        if (HeapValidate(heaps[i], 0, block))
            return HeapSize(heaps[i], 0, block);
    abort();
}

/* All that is not copied is zero, as far as `measure` reaches. */
static void *resize(void *block, size_t size)
{
    size_t old_size = measure(block);
    char *moved = allocate(size);

    memset(moved, 0, measure(moved));
    if (block)
        memcpy(moved, block, old_size < size ? old_size : size);
    release(block);
    return moved;
}

static void *resize_array(void *block, size_t count, size_t size)
{
    size_t total;

    return ckd_mul(&total, count, size) ? NULL : resize(block, total);
}

static void *allocate_array(size_t count, size_t size)
{
    return resize_array(NULL, count, size);
}

static void *WINAPI heap_allocate(HANDLE heap, DWORD flags, size_t size)
{
    return flags & HEAP_ZERO_MEMORY ? resize(NULL, size) : allocate(size);
}

static void *WINAPI heap_resize(HANDLE heap, DWORD flags, void *block, size_t size)
{
    return flags & HEAP_REALLOC_IN_PLACE_ONLY ? NULL : resize(block, size);
}

static BOOL WINAPI heap_release(HANDLE heap, DWORD flags, void *block)
{
    release(block);
    return TRUE;
}

static size_t WINAPI heap_measure(HANDLE heap, DWORD flags, void *block)
{
    return measure(block);
}

/* The list lies in the C library's heap, and a worker never runs it. */
static int skip_exit_handler(void)
{
    return 0;
}

/* The IMalloc that DXC uses unless it is handed another. */

static HResult com_answer(Com *self, const Guid *wanted, Com **answer)
{
    *answer = self;
    return 0;
}

static unsigned long com_count(Com *self)
{
    return 1;
}

static void *com_allocate(Com *self, size_t size)
{
    return allocate(size);
}

static void *com_resize(Com *self, void *block, size_t size)
{
    return resize(block, size);
}

static void com_release_block(Com *self, void *block)
{
    release(block);
}

static size_t com_measure(Com *self, void *block)
{
    return measure(block);
}

static const ComMethod com_methods[] = {
    (ComMethod)com_answer,   (ComMethod)com_count,  (ComMethod)com_count,
    (ComMethod)com_allocate, (ComMethod)com_resize, (ComMethod)com_release_block,
    (ComMethod)com_measure,  (ComMethod)com_count,  (ComMethod)com_count,
};
static Com com_allocator = {com_methods};

static HResult WINAPI get_com_allocator(DWORD context, Com **allocator)
{
    return com_answer(&com_allocator, NULL, allocator);
}

void allocators_replace(HMODULE module, const Regions *variables)
{
    typeof(get_com_allocator) *get_real = NULL;
    const Import imports[] = {
        {"malloc", allocate},
        {"calloc", allocate_array},
        {"realloc", resize},
        {"_recalloc", resize_array},
        {"_msize", measure},
        {"free", release},
        {"_malloc_base", allocate},
        {"_calloc_base", allocate_array},
        {"_realloc_base", resize},
        {"_free_base", release},
        {"HeapAlloc", heap_allocate},
        {"HeapReAlloc", heap_resize},
        {"HeapFree", heap_release},
        {"HeapSize", heap_measure},
        {"CoTaskMemAlloc", allocate},
        {"CoTaskMemRealloc", resize},
        {"CoTaskMemFree", release},
        {"CoGetMalloc", get_com_allocator, (void **)&get_real},
        {"_crt_atexit", skip_exit_handler},
        {"_register_onexit_function", skip_exit_handler},
    };
    Com *real = NULL;

    module_redirect(module, imports, COUNT_OF(imports));
    /* DXC asked for the system's IMalloc as it was loaded, and keeps it in a variable. */
    if (!get_real || get_real(1, &real) < 0)
        return;
    for (const Region *region = variables->items; region < variables->items + variables->count;
         region++)
        for (Com **slot = (Com **)region->start; (char *)(slot + 1) <= region->start + region->size;
             slot++)
            if (*slot == real)
                *slot = &com_allocator;
}

static int compare_starts(const void *left, const void *right)
{
    uintptr_t first = (uintptr_t)((const Region *)left)->start;
    uintptr_t second = (uintptr_t)((const Region *)right)->start;

    return (first > second) - (first < second);
}

Regions allocators_list_blocks(void)
{
    HANDLE heaps[MOST_HEAPS];
    Regions blocks = {};

    for (size_t i = 0, count = list_heaps(heaps); i < count; i++) {
        PROCESS_HEAP_ENTRY entry = {};
        /* One that cannot be locked is the system's own. */
        if (!HeapLock(heaps[i]))
            continue;
        while (HeapWalk(heaps[i], &entry))
            if (entry.wFlags & PROCESS_HEAP_ENTRY_BUSY)
                regions_add(&blocks, (Region){entry.lpData, entry.cbData});
        HeapUnlock(heaps[i]);
    }
    if (blocks.count)
        qsort(blocks.items, blocks.count, sizeof *blocks.items, compare_starts);
    return blocks;
}
