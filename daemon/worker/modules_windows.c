#include "daemon/worker/modules.h"

#include "daemon/worker/allocators.h"

#include <inttypes.h>
#include <psapi.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/library.h"
#include "support/path.h"

enum {
    MOST_MODULES = 512
};

typedef struct {
    HMODULE items[MOST_MODULES];
    size_t count;
} Modules;

static Modules earlier_modules;
static Regions earlier_blocks, state;

void regions_add(Regions *regions, Region region)
{
    regions->items = memory_extend(regions->items, regions->count, sizeof region);
    regions->items[regions->count++] = region;
}

static void list_modules(Modules *modules)
{
    DWORD size = 0;

    if (!K32EnumProcessModules(GetCurrentProcess(), modules->items, sizeof modules->items, &size) ||
        size > sizeof modules->items)
        abort();
    modules->count = size / sizeof *modules->items;
}

void modules_begin(void)
{
    list_modules(&earlier_modules);
    earlier_blocks = allocators_list_blocks();
}

static bool was_there(HMODULE module)
{
    for (size_t i = 0; i < earlier_modules.count; i++)
        if (earlier_modules.items[i] == module)
            return true;
    return false;
}

/* A compiler, or a C++ library that only a compiler uses. The rest of the system's are left. */
static bool belongs_to_compiler(const char *path)
{
    static const char *const names[] = {"DXCOMPILER", "DXIL.", "MSVCP140", "VCRUNTIME140"};
    wchar_t wide[MAX_PATH] = L"";

    GetSystemWindowsDirectoryW(wide, COUNT_OF(wide));
    char *system = path_fold(path_from_wide(wide)), *own = path_fold(string_copy(path));
    bool belongs = !string_starts_with(own, system) || own[strlen(system)] != '/';

    for (size_t i = 0; i < COUNT_OF(names); i++)
        belongs |= string_starts_with(path_base_name(own), names[i]);
    free(own);
    free(system);
    return belongs;
}

static void add_variables(HMODULE module, Regions *regions)
{
    const IMAGE_NT_HEADERS *headers = module_headers(module);
    const IMAGE_SECTION_HEADER *sections = IMAGE_FIRST_SECTION(headers);

    for (size_t i = 0; i < headers->FileHeader.NumberOfSections; i++)
        if (sections[i].Characteristics & IMAGE_SCN_MEM_WRITE)
            regions_add(regions, (Region){(char *)module + sections[i].VirtualAddress,
                                          sections[i].Misc.VirtualSize});
}

/* By the file, since the code in memory depends on where it was loaded. */
static void add_to_hash(const char *path, XXH3_state_t *hash)
{
    HANDLE file = handle_open(path, GENERIC_READ, OPEN_EXISTING, 0);
    char part[65536];

    if (!file)
        abort();
    for (DWORD count; ReadFile(file, part, sizeof part, &count, NULL) && count;)
        XXH3_128bits_update(hash, part, count);
    CloseHandle(file);
}

/* If the file was replaced after loading, the old code must not get the new one's keys. */
static void append_loaded_marks(HMODULE module, Buffer *identity)
{
    const IMAGE_NT_HEADERS *loaded = module_headers(module);

    buffer_printf(identity, "%08lx%08lx", loaded->FileHeader.TimeDateStamp,
                  loaded->OptionalHeader.CheckSum);
}

static int compare_with_region(const void *address, const void *item)
{
    const Region *region = item;

    return (uintptr_t)address < (uintptr_t)region->start
               ? -1
               : (uintptr_t)address - (uintptr_t)region->start >= region->size;
}

static Region *find_block(const Regions *blocks, const void *address)
{
    return bsearch(address, blocks->items, blocks->count, sizeof *blocks->items,
                   compare_with_region);
}

/* What a DLL allocated as it was loaded: the new blocks that its variables lead to. */
static void add_reachable_blocks(Regions *regions)
{
    Regions blocks = allocators_list_blocks();
    bool *is_added = memory_zeroed(blocks.count, sizeof *is_added);

    for (size_t i = 0; i < regions->count; i++) {
        Region region = regions->items[i];
        for (char **word = (char **)region.start; (char *)(word + 1) <= region.start + region.size;
             word++) {
            const Region *block = *word ? find_block(&blocks, *word) : NULL;
            if (!block || is_added[block - blocks.items] || find_block(&earlier_blocks, *word))
                continue;
            is_added[block - blocks.items] = true;
            regions_add(regions, *block);
        }
    }
    free(is_added);
    free(blocks.items);
}

void modules_adopt(Buffer *identity)
{
    Modules modules;
    XXH3_state_t hash;

    list_modules(&modules);
    modules_give_heap_to(GetCurrentThreadId());
    XXH3_INITSTATE(&hash);
    /* DXC may read a source in the system's code page. */
    XXH3_128bits_reset_withSeed(&hash, GetACP());
    for (size_t i = 0; i < modules.count; i++) {
        HMODULE module = modules.items[i];
        char *path = library_holding(module);
        bool is_converter = module == GetModuleHandleW(L"dxilconv.dll");
        bool is_adopted = !was_there(module) && !is_converter && belongs_to_compiler(path);
        if (is_adopted || is_converter || module == GetModuleHandleW(NULL)) {
            add_to_hash(path, &hash);
            append_loaded_marks(module, identity);
        }
        if (is_adopted) {
            add_variables(module, &state);
            allocators_replace(module, &state);
        }
        free(path);
    }
    add_reachable_blocks(&state);
    add_variables(GetModuleHandleW(NULL), &state);

    XXH128_hash_t sum = XXH3_128bits_digest(&hash);
    buffer_printf(identity, "%016" PRIx64 "%016" PRIx64, sum.high64, sum.low64);
}

const Regions *modules_state(void)
{
    return &state;
}
