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
#include "support/process.h"

#define HUGE_PAGE ((uintptr_t)2 << 20)

typedef struct {
    char *start, *end;
} Range;

static Range range_of(const struct dl_phdr_info *object, const ElfW(Phdr) * segment)
{
    char *start = (char *)(object->dlpi_addr + segment->p_vaddr);

    return (Range){start, start + segment->p_memsz};
}

static int count_object(struct dl_phdr_info *object, size_t info_size, void *count)
{
    ++*(size_t *)count;
    return 0;
}

size_t image_object_count(void)
{
    size_t count = 0;

    dl_iterate_phdr(count_object, &count);
    return count;
}

/* The words are copied by hand, since AddressSanitizer takes a read across constants for a fault.
 */
__attribute__((no_sanitize("address", "undefined"))) static void hash_range(Range range,
                                                                            XXH128_hash_t *hash)
{
    enum {
        STEP = 65536
    };
    uint64_t words[2 + STEP / 8];

    for (const char *at = range.start; at < range.end; at += STEP) {
        size_t left = (size_t)(range.end - at), size = left < STEP ? left : STEP;
        const volatile uint64_t *from = (const volatile uint64_t *)(const void *)at;
        words[0] = hash->low64;
        words[1] = hash->high64;
        for (size_t i = 0; i < (size + 7) / 8; i++)
            words[i + 2] = from[i];
        *hash = XXH3_128bits(words, size + sizeof *hash);
    }
}

static int hash_object(struct dl_phdr_info *object, size_t info_size, void *hash)
{
    if (object->dlpi_addr && object->dlpi_addr == getauxval(AT_SYSINFO_EHDR))
        return 0;
    for (const ElfW(Phdr) *each = object->dlpi_phdr; each < object->dlpi_phdr + object->dlpi_phnum;
         each++)
        if (each->p_type == PT_LOAD && !(each->p_flags & PF_W))
            hash_range(range_of(object, each), hash);
    return 0;
}

void image_identify(Buffer *identity)
{
    XXH128_hash_t hash = {};

    dl_iterate_phdr(hash_object, &hash);
    buffer_printf(identity, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

static char *round_down(char *place, uintptr_t unit)
{
    return place - (uintptr_t)place % unit;
}

static char *round_up(char *place, uintptr_t unit)
{
    return round_down(place + unit - 1, unit);
}

/* Moves the range, and makes it reach as far as `padded_end`, where nothing may be mapped. */
static void pin_range(Range range, char *padded_end)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    char *start = round_down(range.start, page);
    size_t size = (size_t)(round_up(padded_end, page) - start);
    char *space =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (space == MAP_FAILED)
        return;
    /* Huge pages survive the move only if both places lie alike within one. */
    char *copy = space + ((uintptr_t)start - (uintptr_t)space) % HUGE_PAGE;
    madvise(copy, size, MADV_HUGEPAGE);
    memcpy(copy, start, (size_t)(round_up(range.end, page) - start));
    __builtin___clear_cache(copy, copy + size);
    if (mprotect(copy, size, PROT_READ | PROT_EXEC) == 0)
        mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start);
    munmap(space, size + HUGE_PAGE);
}

/* Fork copies the entries of anonymous pages one by one, but leaves a file's to be faulted in. So
 * what cannot lie in huge pages moves to a file in memory. */
static void detach_range(Range range, int protection)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    char *start = round_down(range.start, page);
    size_t size = (size_t)(round_up(range.end, page) - start);
    int copy = memfd_create("library", MFD_CLOEXEC);
    void *place = copy >= 0 && !file_write_descriptor(copy, (Bytes){start, size})
                      ? mmap(NULL, size, protection, MAP_PRIVATE, copy, 0)
                      : MAP_FAILED;

    if (place != MAP_FAILED)
        mremap(place, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start);
    if (copy >= 0)
        close(copy);
}

/* Neighbouring code and constants move as one, so that few small pages are left at the edges. */
static void pin_constants(const struct dl_phdr_info *object, bool is_program)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    Range run = {};

    for (const ElfW(Phdr) *each = object->dlpi_phdr; each < object->dlpi_phdr + object->dlpi_phnum;
         each++) {
        Range next = range_of(object, each);
        if (each->p_type != PT_LOAD)
            continue;
        if (run.start &&
            ((each->p_flags & PF_W) || round_down(next.start, page) > round_up(run.end, page))) {
            bool has_room = is_program && round_up(run.end, HUGE_PAGE) <= next.start;
            char *end = has_room ? round_up(run.end, HUGE_PAGE) : run.end;
            if (round_up(run.start, HUGE_PAGE) < round_down(end, HUGE_PAGE))
                pin_range(run, end);
            else
                detach_range(run, PROT_READ | PROT_EXEC);
            run = (Range){};
        }
        if (!(each->p_flags & PF_W))
            run = (Range){run.start ? run.start : next.start, next.end};
    }
}

/* Even pages that were written to are lost when their file is cut short. */
static void pin_variables(const struct dl_phdr_info *object)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);

    for (const ElfW(Phdr) *each = object->dlpi_phdr; each < object->dlpi_phdr + object->dlpi_phnum;
         each++) {
        Range range = range_of(object, each);
        char *start = round_down(range.start, page);
        if (each->p_type == PT_LOAD && (each->p_flags & PF_W))
            detach_range(range, PROT_READ | PROT_WRITE);
        if (each->p_type == PT_GNU_RELRO)
            mprotect(start, (size_t)(round_down(range.end, page) - start), PROT_READ);
    }
}

typedef struct {
    size_t index, first_loaded_late;
} Walk;

/* The system's libraries stay as they are: they are small, and are replaced, never overwritten. */
static int pin_object(struct dl_phdr_info *object, size_t info_size, void *data)
{
    Walk *walk = data;
    size_t index = walk->index++;

    if (index == 0 || index >= walk->first_loaded_late)
        pin_constants(object, index == 0);
    if (index >= walk->first_loaded_late)
        pin_variables(object);
    return 0;
}

void image_pin(size_t first_loaded_late)
{
    if (PIN_IMAGE)
        dl_iterate_phdr(pin_object, &(Walk){0, first_loaded_late});
}

static int withhold_from_dxc_on(struct dl_phdr_info *object, size_t info_size, void *data)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    bool *has_reached_dxc = data;

    *has_reached_dxc |= string_starts_with(path_base_name(object->dlpi_name), "libdx");
    for (const ElfW(Phdr) *each = object->dlpi_phdr;
         *has_reached_dxc && each < object->dlpi_phdr + object->dlpi_phnum; each++) {
        Range range = range_of(object, each);
        char *start = round_down(range.start, page);
        if (each->p_type == PT_LOAD)
            madvise(start, (size_t)(round_up(range.end, page) - start), MADV_DONTFORK);
    }
    return 0;
}

void image_withhold_dxc(void)
{
    if (PIN_IMAGE)
        dl_iterate_phdr(withhold_from_dxc_on, &(bool){false});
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
