#include "passes/dxc/toolchain.h"

#include <string.h>

#include "passes/dxc/job.h"
#include "passes/dxc/system.h"
#include "support/file.h"
#include "support/library.h"
#include "support/process.h"

#define ADVICE                                                                                     \
    "get DXC from https://github.com/microsoft/DirectXShaderCompiler/releases or the Vulkan SDK, " \
    "and set SHADERCD_DXC to the path of its " DXC_LIBRARY_NAME

typedef struct {
    char *name;        /* NULL for the default */
    char *description; /* its version, or why it is unusable */
    CreateInstance *create;
} Toolchain;

static Toolchain *toolchains;
static size_t toolchain_count;

static const Guid IID_VERSION = {
    0xb04f5b50, 0x2059, 0x4f12, {0xa8, 0xff, 0xa1, 0xe0, 0xcd, 0xe1, 0xcc, 0x7e}};
static const Guid IID_VERSION_COMMIT = {
    0xfb6904c4, 0x42f0, 0x4b62, {0x9c, 0x46, 0x98, 0x3a, 0xf7, 0xda, 0x7c, 0x83}};
static const Guid IID_VERSION_CUSTOM = {
    0x5e13e843, 0x9d25, 0x473c, {0x9a, 0xd2, 0x03, 0xb2, 0xd0, 0xb4, 0x4b, 0x1e}};

enum {
    VERSION_NUMBER = 3,
    VERSION_COMMIT = 5,
    VERSION_CUSTOM = 3,
};

static void list_candidates(const char *path, StringList *candidates)
{
    const char *sdk = environment_value("VULKAN_SDK");

    if (path) {
        string_list_add(candidates, path);
        string_list_adopt(candidates, string_format("%s/" DXC_LIBRARY_NAME, path));
        string_list_adopt(candidates,
                          string_format("%s/" SDK_LIBRARY_FOLDER "/" DXC_LIBRARY_NAME, path));
        return;
    }
    if (sdk)
        string_list_adopt(candidates,
                          string_format("%s/" SDK_LIBRARY_FOLDER "/" DXC_LIBRARY_NAME, sdk));
    dxc_list_usual_places(candidates);
}

/* The caller frees the path. NULL when there is no library. */
static char *find_library(const char *path, StringList *watched)
{
    StringList candidates = {};
    char *found = NULL;

    list_candidates(path, &candidates);
    for (size_t index = 0; index < candidates.count && !found; index++) {
        const char *candidate = candidates.items[index];
        FileKind kind = file_facts(candidate).kind;

        if (kind == KIND_DIRECTORY)
            continue;
        string_list_add(watched, candidate);
        if (kind != KIND_ABSENT) /* the loader would search the system for a bare name */
            found =
                string_format("%s%s", strpbrk(candidate, PATH_SEPARATORS) ? "" : "./", candidate);
    }
    string_list_free(&candidates);
    return found;
}

/* Words the version as `dxc --version` does. False for a library with the old method tables: they
 * have a destructor in this slot, which leaves the numbers alone and the object unusable. */
static bool describe_version(Com *version, Buffer *text)
{
    uint32_t major = 0, minor = 0, commit_count = 0;
    char *hash = NULL, *custom = NULL;

    COM_METHOD(HResult(Com *, uint32_t *, uint32_t *), version, VERSION_NUMBER)
    (version, &major, &minor);
    if (major == 0)
        return false;

    Com *commit_info = com_query(version, &IID_VERSION_COMMIT);
    Com *custom_info = com_query(version, &IID_VERSION_CUSTOM);

    buffer_printf(text, DXC_LIBRARY_NAME ": %u.%u", major, minor);
    if (commit_info && COM_METHOD(HResult(Com *, uint32_t *, char **), commit_info,
                                  VERSION_COMMIT)(commit_info, &commit_count, &hash) >= 0)
        buffer_printf(text, "(%u-%s)", commit_count, hash);
    if (custom_info &&
        COM_METHOD(HResult(Com *, char **), custom_info, VERSION_CUSTOM)(custom_info, &custom) >= 0)
        buffer_printf(text, "(%s)", custom);
    free(hash);
    free(custom);
    com_release(commit_info);
    com_release(custom_info);
    com_release(version);
    return true;
}

/* Releases before 1.8.2505 sign DXIL with this library, and ask for it by its bare name, which
 * finds it once it is loaded. */
static void load_validator(const char *library_path, StringList *watched)
{
    char *directory = path_directory(library_path);
    char *path = string_format("%s/" DXC_VALIDATOR_NAME, directory);

    library_open(path);
    string_list_adopt(watched, path);
    free(directory);
}

static CreateInstance *open_library(const char *path, Buffer *description)
{
    void *library = library_open(path);
    CreateInstance *create = NULL;
    Com *version = NULL;

    if (!library) {
        buffer_printf(description, "DXC cannot be loaded (%s)", library_error());
        return NULL;
    }
    *(void **)&create = library_symbol(library, "DxcCreateInstance");
    if (!create || create(&CLSID_DXC_COMPILER, &IID_VERSION, &version) < 0) {
        buffer_printf(description, "%s is not a DXC compiler that we can call", path);
        return NULL;
    }
    if (!describe_version(version, description)) {
        buffer_printf(description, "%s is older than DXC 1.7.2212, and its method tables differ",
                      path);
        return NULL;
    }
    dxc_prepare_library(library);
    return create;
}

const char *dxc_toolchain_load(const ToolchainSpec *spec, StringList *watched)
{
    char *path = find_library(spec->path, watched);
    Toolchain toolchain = {.name = string_copy(spec->name)};
    Buffer description = {};

    if (path) {
        load_validator(path, watched);
        toolchain.create = open_library(path, &description);
    } else if (spec->path) {
        buffer_printf(&description, "DXC was not found at %s", spec->path);
    } else {
        buffer_append_string(&description, "DXC, which compiles HLSL, was not found");
    }
    if (!toolchain.create)
        buffer_append_string(&description, "; " ADVICE);
    if (!toolchain.create && spec->name)
        buffer_printf(&description, ", or correct \"%s\" in the config's toolchains", spec->name);
    toolchain.description = buffer_take_string(&description);
    toolchains = memory_extend(toolchains, toolchain_count, sizeof(*toolchains));
    toolchains[toolchain_count++] = toolchain;
    free(path);
    return toolchain.create ? NULL : toolchain.description;
}

static const Toolchain *find_toolchain(const char *name)
{
    for (size_t index = 0; index < toolchain_count; index++) {
        const char *own = toolchains[index].name;

        if (own && name ? strcmp(own, name) == 0 : own == name)
            return &toolchains[index];
    }
    return NULL;
}

Com *dxc_create(const PassContext *context, const Guid *class_id, const Guid *interface_id,
                Result *result)
{
    const char *name = context->request->toolchain;
    const Toolchain *toolchain = find_toolchain(name);
    Com *object = NULL;

    if (!toolchain)
        result_fail(result, STATUS_BAD_REQUEST,
                    "no DXC is named \"%s\" in the config's toolchains; add it there, or " ADVICE,
                    name ? name : "default");
    else if (!toolchain->create)
        result_fail(result, STATUS_BAD_REQUEST, "%s", toolchain->description);
    else if (toolchain->create(class_id, interface_id, &object) < 0)
        result_fail(result, STATUS_BAD_REQUEST,
                    "this DXC (%s) lacks interface %08x, which the job needs; use a newer one",
                    toolchain->description, interface_id->first);
    return object;
}

/* The default's line, then one for each named toolchain. */
char *dxc_version(void)
{
    const Toolchain *unnamed = find_toolchain(NULL);
    Buffer text = {};

    buffer_append_string(&text, unnamed ? unnamed->description : "DXC is not loaded");
    for (size_t index = 0; index < toolchain_count; index++) {
        if (toolchains[index].name)
            buffer_printf(&text, "\n%s: %s", toolchains[index].name, toolchains[index].description);
    }
    return buffer_take_string(&text);
}
