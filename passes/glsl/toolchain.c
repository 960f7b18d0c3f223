#include "passes/glsl/toolchain.h"

#include <dlfcn.h>
#include <glslang/build_info.h>
#include <string.h>
#include <sys/stat.h>

#include "passes/spirv/libspirv.h"
#include "support/locations.h"

#define LIBRARY_NAME "libshaderc_shared.so"

static struct {
    Shaderc *libraries;
    size_t count;
} loaded;

static void use_linked(Shaderc *shaderc)
{
#define LINK(function) shaderc->function = shaderc_##function;
    SHADERC_FUNCTIONS(LINK)
#undef LINK
}

static void use_shared(Shaderc *shaderc)
{
    static const struct {
        const char *symbol;
        size_t offset;
    } members[] = {
#define MEMBER(function) {"shaderc_" #function, offsetof(Shaderc, function)},
        SHADERC_FUNCTIONS(MEMBER)
#undef MEMBER
    };
    void *library = dlopen(shaderc->path, RTLD_NOW | RTLD_LOCAL);
    bool ok = library != NULL;

    for (size_t i = 0; ok && i < COUNT_OF(members); i++) {
        void *function = dlsym(library, members[i].symbol);
        memcpy((char *)shaderc + members[i].offset, &function, sizeof function);
        ok = function != NULL;
    }
    if (!ok)
        shaderc->problem = string_format("cannot use shaderc at %s: %s", shaderc->path, dlerror());
}

static char *find_library(const ToolchainSpec *spec, StringList *watched)
{
    const char *sdk = environment_value("VULKAN_SDK");
    struct stat status;

    if (spec->path) {
        string_list_add(watched, spec->path);
        if (stat(spec->path, &status) < 0 || !S_ISDIR(status.st_mode))
            return string_copy(spec->path);
    } else if (!sdk) {
        return NULL;
    }
    char *path = spec->path ? string_format("%s/" LIBRARY_NAME, spec->path)
                            : string_format("%s/lib/" LIBRARY_NAME, sdk);
    string_list_add(watched, path);
    if (spec->path || stat(path, &status) == 0)
        return path;
    free(path);
    return NULL;
}

void shaderc_toolchain_load(const ToolchainSpec *spec, StringList *watched)
{
    Shaderc shaderc = {.name = string_copy(spec->name), .path = find_library(spec, watched)};

    if (shaderc.path)
        use_shared(&shaderc);
    else
        use_linked(&shaderc);
    if (!shaderc.problem)
        shaderc.compiler = shaderc.compiler_initialize();
    loaded.libraries = memory_extend(loaded.libraries, loaded.count, sizeof shaderc);
    loaded.libraries[loaded.count++] = shaderc;
}

const Shaderc *shaderc_toolchain(const char *name)
{
    const Shaderc *found = NULL;

    for (size_t i = 0; i < loaded.count; i++) {
        const Shaderc *each = &loaded.libraries[i];
        if (each->name ? name && strcmp(each->name, name) == 0 : !found)
            found = each;
    }
    return found;
}

char *shaderc_toolchain_version(void)
{
    Buffer text = {0};

    for (size_t i = 0; i < loaded.count; i++) {
        const Shaderc *each = &loaded.libraries[i];
        if (each->name)
            buffer_printf(&text, "; %s: ", each->name);
        if (each->problem)
            buffer_append_string(&text, each->problem);
        else if (each->path)
            buffer_printf(&text, "shaderc at %s", each->path);
        else
            buffer_printf(&text, "shaderc %s, spirv-tools %s, glslang %d.%d.%d",
                          LINKED_SHADERC_VERSION, spvSoftwareVersionString(), GLSLANG_VERSION_MAJOR,
                          GLSLANG_VERSION_MINOR, GLSLANG_VERSION_PATCH);
    }
    return buffer_take_string(&text);
}
