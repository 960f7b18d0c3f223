#include "support/library.h"

#include <string.h>

#include "support/win32.h"

enum {
    LONGEST_PATH = 32768
};

void *library_open(const char *path)
{
    wchar_t *wide = wide_from_path(path);
    HMODULE library = wide ? LoadLibraryExW(wide, NULL, LOAD_WITH_ALTERED_SEARCH_PATH) : NULL;
    DWORD code = GetLastError();

    free(wide);
    SetLastError(code);
    return library;
}

void *library_symbol(void *library, const char *name)
{
    return library ? (void *)GetProcAddress(library, name) : NULL;
}

const char *library_error(void)
{
    return last_error_text();
}

char *library_holding(const void *address)
{
    wchar_t *wide = memory_resize(NULL, LONGEST_PATH, sizeof *wide);
    HMODULE module = NULL;
    char *path = NULL;

    if (GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                               GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                           address, &module) &&
        GetModuleFileNameW(module, wide, LONGEST_PATH))
        path = path_from_wide(wide);
    free(wide);
    return path;
}

static void *inside(HMODULE module, uint64_t offset)
{
    return (char *)module + offset;
}

const IMAGE_NT_HEADERS *module_headers(HMODULE module)
{
    return inside(module, (uint64_t)((const IMAGE_DOS_HEADER *)module)->e_lfanew);
}

static void replace(void **slot, const Import *import)
{
    DWORD protection;

    if (import->original)
        *import->original = *slot;
    if (!VirtualProtect((void *)slot, sizeof *slot, PAGE_READWRITE, &protection))
        abort();
    *slot = import->replacement;
    VirtualProtect((void *)slot, sizeof *slot, protection, &protection);
}

void module_redirect(HMODULE module, const Import *imports, size_t count)
{
    DWORD table = module_headers(module)
                      ->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT]
                      .VirtualAddress;

    for (const IMAGE_IMPORT_DESCRIPTOR *source = inside(module, table);
         table && source->OriginalFirstThunk; source++) {
        void **slot = (void **)inside(module, source->FirstThunk);
        for (const uint64_t *entry = inside(module, source->OriginalFirstThunk); *entry;
             entry++, slot++) {
            const IMAGE_IMPORT_BY_NAME *named = inside(module, *entry);
            for (size_t i = 0; !IMAGE_SNAP_BY_ORDINAL64(*entry) && i < count; i++)
                if (strcmp((const char *)named->Name, imports[i].name) == 0 &&
                    *slot != imports[i].replacement)
                    replace(slot, &imports[i]);
        }
    }
}
