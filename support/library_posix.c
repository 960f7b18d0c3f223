#include "support/library.h"

#include <dlfcn.h>

#include "support/memory.h"

void *library_open(const char *path)
{
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

void *library_symbol(void *library, const char *name)
{
    return dlsym(library, name);
}

const char *library_error(void)
{
    return dlerror();
}

char *library_holding(const void *address)
{
    Dl_info found;

    return dladdr(address, &found) ? string_copy(found.dli_fname) : NULL;
}
