#include "daemon/worker/image.h"

#include <inttypes.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/file.h"

#define HUGE_PAGE ((uintptr_t)2 << 20)

typedef struct {
    void (*visit)(char *start, size_t size, bool executable, void *context);
    void *context;
} Visitor;

static int visit_object(struct dl_phdr_info *object, size_t info_size, void *data)
{
    const Visitor *visitor = data;

    (void)info_size;
    if (object->dlpi_addr && object->dlpi_addr == getauxval(AT_SYSINFO_EHDR))
        return 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) && segment->p_memsz)
            visitor->visit((char *)(object->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                           segment->p_flags & PF_X, visitor->context);
    }
    return 0;
}

__attribute__((no_sanitize("address", "undefined"))) static void
hash_segment(char *start, size_t size, bool executable, void *context)
{
    XXH128_hash_t *hash = context;
    uint64_t words[8192];

    (void)executable;
    /* Copied by hand, because AddressSanitizer takes a read across constants for an overflow. */
    for (size_t done = 0, step; done < size; done += step) {
        step =
            size - done < sizeof words - sizeof *hash ? size - done : sizeof words - sizeof *hash;
        const volatile uint64_t *from = (const volatile uint64_t *)(void *)(start + done);
        words[0] = hash->low64;
        words[1] = hash->high64;
        for (size_t i = 0; i < (step + 7) / 8; i++)
            words[i + 2] = from[i];
        *hash = XXH3_128bits(words, step + sizeof *hash);
    }
}

void image_identify(Buffer *identity)
{
    XXH128_hash_t hash = {0};

    dl_iterate_phdr(visit_object, &(Visitor){hash_segment, &hash});
    buffer_printf(identity, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

static void pin_segment(char *start, size_t size, bool executable, void *context)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    size_t lead = (uintptr_t)start % page;

    (void)context;
    start -= lead;
    size = (size + lead + page - 1) / page * page;

    char *space =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (space == MAP_FAILED)
        return;
    /* Huge pages survive the move only if both places lie alike within one. */
    size_t shift = ((uintptr_t)start - (uintptr_t)space) % HUGE_PAGE;
    char *copy = space + shift;
    madvise(copy, size, MADV_HUGEPAGE);
    memcpy(copy, start, size);
    if (executable)
        __builtin___clear_cache(copy, copy + size);
    if (mprotect(copy, size, executable ? PROT_READ | PROT_EXEC : PROT_READ) == 0)
        mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start);
    munmap(space, size + HUGE_PAGE);
}

void image_pin(void)
{
    if (PIN_IMAGE)
        dl_iterate_phdr(visit_object, &(Visitor){pin_segment, NULL});
}

void image_fix_addresses(char **arguments)
{
    int current = personality(0xFFFFFFFF);
    char *self = path_of_executable();

    if (self && current >= 0 && !(current & ADDR_NO_RANDOMIZE) &&
        personality((unsigned long)current | ADDR_NO_RANDOMIZE) >= 0 &&
        (personality(0xFFFFFFFF) & ADDR_NO_RANDOMIZE))
        execv(self, arguments);
    free(self);
}
