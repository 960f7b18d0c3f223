#include "passes/glsl/toolchain.h"

#include <glslang/build_info.h>
#include <string.h>

#include "passes/spirv/libspirv.h"
#include "support/file.h"
#include "support/library.h"
#include "support/locations.h"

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

/* The loader reuses a library of the same name that it already has, so a second shaderc could be
 * handed the first one's glslang or optimizer. */
static char *find_swapped_part(void *library, const char *path)
{
    static const char *const symbols[] = {"ShInitialize", "spvContextCreate", "spvOptimizerCreate"};
    char *directory = path_directory(path), *problem = NULL;

    for (size_t i = 0; !problem && i < COUNT_OF(symbols); i++) {
        const void *symbol = library_symbol(library, symbols[i]);
        char *part = symbol ? library_holding(symbol) : NULL;
        if (!part)
            continue;
        char *own = string_format("%s/%s", directory, path_base_name(part));
        if (file_exists(own) && file_stamp(own) != file_stamp(part))
            problem = string_format("cannot use shaderc at %s: it would get %s in place of its own "
                                    "%s; give it a daemon of its own, with SHADERCD_SHADERC",
                                    path, part, own);
        free(own);
        free(part);
    }
    free(directory);
    return problem;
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
    void *library = library_open(shaderc->path);
    bool ok = library != NULL;

    for (size_t i = 0; ok && i < COUNT_OF(members); i++) {
        void *function = library_symbol(library, members[i].symbol);
        memcpy((char *)shaderc + members[i].offset, &function, sizeof function);
        ok = function != NULL;
    }
    if (!ok) {
        shaderc->problem =
            string_format("cannot use shaderc at %s: %s", shaderc->path, library_error());
        return;
    }
    *(void **)&shaderc->set_preserve_bindings =
        library_symbol(library, "shaderc_compile_options_set_preserve_bindings");
    *(void **)&shaderc->set_max_id_bound =
        library_symbol(library, "shaderc_compile_options_set_max_id_bound");
    shaderc->problem = find_swapped_part(library, shaderc->path);
}

static char *find_library(const ToolchainSpec *spec, StringList *watched)
{
    char *path = spec->path ? shaderc_library_in(spec->path) : vulkan_sdk_shaderc();

    if (spec->path)
        string_list_add(watched, spec->path);
    if (path)
        string_list_add(watched, path);
    return path ? path : string_copy(spec->path);
}

const char *shaderc_toolchain_load(const ToolchainSpec *spec, StringList *watched)
{
    Shaderc shaderc = {.name = string_copy(spec->name), .path = find_library(spec, watched)};

    if (shaderc.path)
        use_shared(&shaderc);
    else
        use_linked(&shaderc);
    if (!shaderc.problem && shaderc.compiler_initialize)
        shaderc.compiler = shaderc.compiler_initialize();
    loaded.libraries = memory_extend(loaded.libraries, loaded.count, sizeof shaderc);
    loaded.libraries[loaded.count++] = shaderc;
    return shaderc.problem;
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
    Buffer text = {};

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
