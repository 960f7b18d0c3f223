/* Blocks come in size classes, each with a free list and a run of fresh space to cut from. A byte
 * for each page tells free() the class, so blocks carry no header. */

#include "daemon/worker/heap.h"

#include <malloc.h>
#include <stdckdint.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/worker/pages.h"
#include "protocol/control.h"
#include "support/process.h"

#define EXPORTED __attribute__((visibility("default")))
#define KIB ((size_t)1024)
#define MIB (KIB * KIB)

#define HEAP_SPAN ((uintptr_t)1 << 38)
#define FIRST_BLOCK (HEAP_START + HEAP_SPAN / PAGE)
#define HUGE_PAGE (2 * MIB)
#define RETURNED_TO_KERNEL (8 * MIB)

enum {
    ALIGNMENT = 16,
    LINEAR_CLASSES = 32,
    LINEAR_LIMIT = 512,
    CLASS_COUNT = 160
};

typedef struct Block {
    struct Block *next;
} Block;

static struct {
    Block *free_blocks[CLASS_COUNT];
    uintptr_t floor; /* blocks below belong to an ancestor */
    uintptr_t top, mapped_end;
    size_t used, limit;
    bool scrambled;
} heap;

static uintptr_t round_up(uintptr_t value, uintptr_t unit)
{
    return (value + unit - 1) & ~(unit - 1);
}

static void *address(uintptr_t value)
{
    return (void *)value; /* NOLINT(performance-no-int-to-ptr) */
}

/* Steps of 16 bytes up to 512, then four classes to each doubling. */
static inline unsigned class_of(size_t size)
{
    if (__builtin_expect(size <= LINEAR_LIMIT, 1))
        return (unsigned)((size + ALIGNMENT - 1) / ALIGNMENT) + !size;
    unsigned magnitude = 63 - (unsigned)__builtin_clzll(size - 1);
    return LINEAR_CLASSES + 1 + (magnitude - 9) * 4 + (unsigned)((size - 1) >> (magnitude - 2) & 3);
}

static size_t size_of(unsigned class)
{
    if (class <= LINEAR_CLASSES)
        return (size_t)class * ALIGNMENT;
    unsigned step = class - LINEAR_CLASSES - 1;
    return (size_t)(5 + step % 4) << (7 + step / 4);
}

[[noreturn]] static void run_out(void)
{
    process_end(JOB_EXIT_OUT_OF_MEMORY);
}

static void map_up_to(uintptr_t end)
{
    if (!heap.mapped_end) {
        heap.top = heap.floor = heap.mapped_end = FIRST_BLOCK;
        if (!pages_map(address(HEAP_START), FIRST_BLOCK - HEAP_START, false))
            run_out();
    }
    if (end <= heap.mapped_end)
        return;
    size_t size = round_up(end - heap.mapped_end, GROWTH);
    if (end > HEAP_START + HEAP_SPAN || !pages_map(address(heap.mapped_end), size, true))
        run_out();
    heap.mapped_end += size;
}

static void charge(size_t size)
{
    heap.used += size;
    if (heap.limit && heap.used > heap.limit)
        run_out();
}

static inline uint8_t *page_class(uintptr_t block)
{
    return (uint8_t *)address(HEAP_START) + (block - HEAP_START) / PAGE;
}

static uintptr_t take_pages(size_t size, size_t alignment)
{
    map_up_to(0);
    charge(size);
    uintptr_t start = round_up(heap.top, alignment);
    heap.top = start + size;
    map_up_to(heap.top);
    if (heap.scrambled)
        memset(address(start), 0xA5, size);
    return start;
}

/* Cuts a run of fresh pages into blocks, and returns the first. */
static __attribute__((noinline)) void *refill(unsigned class)
{
    size_t size = size_of(class);
    size_t run = round_up(size > 8 * KIB ? size : size > LINEAR_LIMIT ? 4 * size : PAGE, PAGE);
    /* glslang frees its pools in blocks of two pages, which spare the optimizer fresh ones. */
    Block **pools = &heap.free_blocks[class_of(2 * PAGE)];
    uintptr_t start = run == PAGE ? (uintptr_t)*pools : 0;

    if (start) {
        *pools = (*pools)->next;
        run = 2 * PAGE;
    } else {
        start = take_pages(run, PAGE);
    }
    size_t count = run / size;
    size_t step = heap.scrambled ? size : -size;
    uintptr_t place = heap.scrambled ? start : start + (count - 1) * size;

    memset(page_class(start), (int)class, count > 1 ? run / PAGE : 1);
    for (size_t i = 1; i < count; i++, place += step) {
        Block *block = address(place);
        block->next = heap.free_blocks[class];
        heap.free_blocks[class] = block;
    }
    return address(place);
}

static __attribute__((noinline)) void *allocate_large(size_t size)
{
    if (size >= HEAP_SPAN)
        run_out();

    unsigned class = class_of(size);
    Block *block = heap.free_blocks[class];
    if (!block)
        return refill(class);
    if (size_of(class) >= RETURNED_TO_KERNEL)
        charge(size_of(class));
    heap.free_blocks[class] = block->next;
    return block;
}

static inline void *allocate(size_t size)
{
    if (__builtin_expect(size > LINEAR_LIMIT, 0))
        return allocate_large(size);

    unsigned class = class_of(size);
    Block *block = heap.free_blocks[class];
    if (__builtin_expect(!block, 0))
        return refill(class);
    heap.free_blocks[class] = block->next;
    return block;
}

static __attribute__((noinline)) void return_to_kernel(Block *block, unsigned class)
{
    pages_discard((char *)block + PAGE, size_of(class) - PAGE);
    heap.used -= size_of(class);
}

bool heap_holds(const void *block)
{
    return (uintptr_t)block - HEAP_START < HEAP_SPAN;
}

size_t heap_block_size(const void *block)
{
    return block ? size_of(*page_class((uintptr_t)block)) : 0;
}

static inline void release(void *pointer)
{
    Block *block = pointer;

    if ((uintptr_t)block < heap.floor || !block || (SYSTEM_IS_WINDOWS && !heap_holds(block)))
        return;
    unsigned class = *page_class((uintptr_t)block);
    block->next = heap.free_blocks[class];
    heap.free_blocks[class] = block;
    if (__builtin_expect(class >= class_of(RETURNED_TO_KERNEL), 0))
        return_to_kernel(block, class);
}

static size_t product(size_t count, size_t size)
{
    size_t total;

    return ckd_mul(&total, count, size) ? SIZE_MAX : total;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */

EXPORTED void *malloc(size_t size)
{
    return allocate(size);
}

EXPORTED void free(void *block)
{
    release(block);
}

EXPORTED void *calloc(size_t count, size_t size)
{
    return memset(allocate(product(count, size)), 0, count * size);
}

EXPORTED void *realloc(void *block, size_t size)
{
    size_t old_size = heap_block_size(block);

    if (block && size <= old_size && size >= old_size / 2)
        return block;
    void *moved = allocate(size);
    if (block)
        memcpy(moved, block, old_size < size ? old_size : size);
    release(block);
    return moved;
}

/* Nothing asks for the rest on Windows. */
#ifdef __ELF__

EXPORTED size_t malloc_usable_size(void *block)
{
    return heap_block_size(block);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    if (alignment <= ALIGNMENT || size >= HEAP_SPAN)
        return allocate(size);

    /* Runs start on pages, so a block whose size is a power of two is aligned up to a page. */
    size_t rounded = alignment;
    while (rounded < size)
        rounded *= 2;
    if (alignment <= PAGE)
        return allocate(rounded);
    uintptr_t start = take_pages(rounded, alignment);
    *page_class(start) = (uint8_t)class_of(rounded);
    return address(start);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    return aligned_alloc(alignment, size);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size)
{
    *block = aligned_alloc(alignment, size);
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* C++'s new and delete, by their mangled names, to spare the compilers a call on each. */
#define CXX_NEW(name)                                                                              \
    EXPORTED typeof(void *(size_t))(name)                                                          \
        __attribute__((alias("malloc"), malloc, nothrow, leaf, alloc_size(1)))
#define CXX_DELETE(name)                                                                           \
    EXPORTED void(name)(void *block) __attribute__((alias("free"), nothrow, leaf))
CXX_NEW(_Znwm);
CXX_NEW(_Znam);
CXX_DELETE(_ZdlPv);
CXX_DELETE(_ZdaPv);
CXX_DELETE(_ZdlPvm);
CXX_DELETE(_ZdaPvm);

#endif

void heap_restart(void)
{
    memset(heap.free_blocks, 0, sizeof heap.free_blocks);
    heap.top = heap.floor = round_up(heap.top, HUGE_PAGE);
    heap.used = 0;
}

void heap_set_limit(size_t limit)
{
    heap.limit = limit;
}

void heap_scramble(void)
{
    heap.scrambled = true;
    memset(heap.free_blocks, 0, sizeof heap.free_blocks);
    take_pages(37 * PAGE, PAGE);
}

void heap_prepare_children(size_t limit)
{
    map_up_to(heap.top + GROWTH / 2);
    /* Freed large blocks keep their addresses, and the libraries and the stack need some too. */
    pages_settle(address(FIRST_BLOCK), round_up(heap.top, HUGE_PAGE) - FIRST_BLOCK,
                 heap.top - HEAP_START + 2 * limit + 1024 * MIB);
}

HeapExtent heap_extent(void)
{
    return (HeapExtent){address(FIRST_BLOCK), address(heap.top), address(heap.mapped_end)};
}
