#include "support/locations.h"

#include <inttypes.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/account.h"
#include "support/build_id.h"
#include "support/file.h"
#include "support/user_folders.h"

char *environment_path(const char *name)
{
    const char *value = environment_value(name);

    return value ? path_absolute(value) : NULL;
}

char *config_path(void)
{
    char *path = environment_path("SHADERCD_CONFIG");

    if (path)
        return path;
    path = user_config_file();
    if (path && file_exists(path))
        return path;
    free(path);
    return NULL;
}

char *cache_directory(void)
{
    char *path = environment_path("SHADERCD_CACHE_DIR");

    return path ? path : user_cache_directory();
}

char *shaderc_library_in(const char *directory)
{
    /* The Vulkan SDK's name, then that of distributions, then that on Windows. */
    static const char *const names[] = {"libshaderc_shared.so", "libshaderc_shared.so.1",
                                        "libshaderc.so.1", "shaderc_shared.dll"};
    static const char *const places[] = {"", SDK_LIBRARY_FOLDER "/"};

    for (size_t i = 0; i < COUNT_OF(places) * COUNT_OF(names); i++) {
        char *path = string_format("%s/%s%s", directory, places[i / COUNT_OF(names)],
                                   names[i % COUNT_OF(names)]);
        if (file_exists(path))
            return path;
        free(path);
    }
    return NULL;
}

char *vulkan_sdk_shaderc(void)
{
    char *sdk = environment_path("VULKAN_SDK");
    char *library = sdk ? shaderc_library_in(sdk) : NULL;

    free(sdk);
    return library;
}

static uint64_t setup_hash(const char *config)
{
    static const char *const compilers[] = {"SHADERCD_DXC", "SHADERCD_SHADERC", "VULKAN_SDK"};
    static const char *const redis[] = {"SHADERCD_REDIS", "SHADERCD_REDIS_KEY",
                                        "SHADERCD_REDIS_GROUP"};
    char *cache = cache_directory();
    Buffer setup = {};

    buffer_printf(&setup, "%s\n%s\n%s\n", build_id, account_current().id, cache ? cache : "");
    if (config)
        buffer_printf(&setup, "%" PRIx64 "\n", file_stamp(config));
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        char *path = environment_path(compilers[i]);
        if (path)
            buffer_printf(&setup, "%s %s %" PRIx64 "\n", compilers[i], path, file_stamp(path));
        free(path);
    }
    for (size_t i = 0; i < COUNT_OF(redis); i++)
        if (environment_value(redis[i]))
            buffer_printf(&setup, "%s %s\n", redis[i], environment_value(redis[i]));
    uint64_t hash = XXH3_64bits(setup.data, setup.size);
    buffer_free(&setup);
    free(cache);
    return hash;
}

char *default_socket_path(const char *config, Buffer *error)
{
    char *directory = socket_directory(error);
    char *path =
        directory ? string_format("%s/%016" PRIx64 ".sock", directory, setup_hash(config)) : NULL;

    free(directory);
    return path;
}

char *worker_program(void)
{
    char *self = path_of_executable();
    char *directory = path_directory(self ? self : "");
    char *path = string_format("%s/shadercd-worker" PROGRAM_SUFFIX, directory);

    if (!file_is_program(path)) {
        free(path);
        path =
            string_format("%s/" BINDIR_TO_LIBEXECDIR "/shadercd-worker" PROGRAM_SUFFIX, directory);
    }
    free(directory);
    free(self);
    return path;
}
