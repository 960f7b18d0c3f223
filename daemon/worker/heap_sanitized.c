/* Under AddressSanitizer its own malloc must stay, so this only keeps count for the limit. */

#include "daemon/worker/heap.h"

#include <stdlib.h>
#include <unistd.h>

#include "protocol/control.h"

int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                              void (*on_free)(const volatile void *));
size_t __sanitizer_get_allocated_size(const volatile void *block);
int __sanitizer_get_ownership(const volatile void *block);
__attribute__((visibility("default"))) const char *__asan_default_options(void);

static struct {
    long long used, limit;
} heap;

/* Crashes must end jobs as they do in a release build. */
const char *__asan_default_options(void)
{
    return "handle_segv=0:handle_abort=0:allow_user_segv_handler=1:detect_leaks=0:symbolize=0:"
           "alloc_dealloc_mismatch=0:quarantine_size_mb=16:malloc_context_size=0";
}

static void on_malloc(const volatile void *block, size_t size)
{
    heap.used += (long long)size;
    if (heap.used > heap.limit)
        _exit(JOB_EXIT_OUT_OF_MEMORY);
}

static void on_free(const volatile void *block)
{
    if (__sanitizer_get_ownership(block))
        heap.used -= (long long)__sanitizer_get_allocated_size(block);
}

void heap_restart(void)
{
    heap.used = 0;
}

void heap_set_limit(size_t limit)
{
    heap.limit = (long long)limit;
    __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
}

void heap_scramble(void)
{
    static void *volatile padding;

    free(padding);
    padding = malloc(4096);
}

void heap_prepare_children(size_t limit)
{
}
