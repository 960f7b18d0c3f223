#include "support/locations.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/build_id.h"
#include "support/file.h"

const char *environment_value(const char *name)
{
    const char *value = getenv(name);

    return value && value[0] ? value : NULL;
}

char *path_absolute(const char *path)
{
    char *directory = path[0] == '/' ? NULL : getcwd(NULL, 0);
    char *absolute =
        directory ? string_format("%s/%s", directory, path) : string_format("%s", path);

    free(directory);
    return absolute;
}

char *environment_path(const char *name)
{
    const char *value = environment_value(name);

    return value ? path_absolute(value) : NULL;
}

static char *user_path(const char *variable, const char *under_home, const char *name)
{
    const char *base = environment_value(variable);
    const char *home = environment_value("HOME");

    if (base && base[0] == '/')
        return string_format("%s/%s", base, name);
    return home ? string_format("%s/%s/%s", home, under_home, name) : NULL;
}

char *config_path(void)
{
    char *path = environment_path("SHADERCD_CONFIG");

    if (path)
        return path;
    path = user_path("XDG_CONFIG_HOME", ".config", "shadercd/config.yaml");
    if (path && access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

char *cache_directory(void)
{
    char *path = environment_path("SHADERCD_CACHE_DIR");

    return path ? path : user_path("XDG_CACHE_HOME", ".cache", "shadercd");
}

char *shaderc_library_in(const char *directory)
{
    /* The Vulkan SDK's name, then that of distributions. */
    static const char *const names[] = {"libshaderc_shared.so", "libshaderc_shared.so.1",
                                        "libshaderc.so.1"};
    static const char *const places[] = {"", "lib/"};

    for (size_t i = 0; i < COUNT_OF(places) * COUNT_OF(names); i++) {
        char *path = string_format("%s/%s%s", directory, places[i / COUNT_OF(names)],
                                   names[i % COUNT_OF(names)]);
        if (access(path, F_OK) == 0)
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
    char *cache = cache_directory();
    Buffer setup = {};

    buffer_printf(&setup, "%s\n%s\n", build_id, cache ? cache : "");
    if (config)
        buffer_printf(&setup, "%" PRIx64 "\n", file_stamp(config));
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        char *path = environment_path(compilers[i]);
        if (path)
            buffer_printf(&setup, "%s %s %" PRIx64 "\n", compilers[i], path, file_stamp(path));
        free(path);
    }
    uint64_t hash = XXH3_64bits(setup.data, setup.size);
    buffer_free(&setup);
    free(cache);
    return hash;
}

static const char *make_private_directory(const char *path)
{
    struct stat status;

    if (lstat(path, &status) < 0 &&
        ((mkdir(path, 0700) < 0 && errno != EEXIST) || lstat(path, &status) < 0))
        return strerror(errno);
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & 077))
        return "it is not a directory that only this user can enter";
    return NULL;
}

char *default_socket_path(const char *config, Buffer *error)
{
    const char *runtime = environment_value("XDG_RUNTIME_DIR");
    struct stat status;

    /* After su, the variable often still names the first user's directory. */
    bool usable = runtime && stat(runtime, &status) == 0 && status.st_uid == geteuid();
    char *directory = usable ? string_format("%s/shadercd", runtime)
                             : string_format("/tmp/shadercd-%lu", (unsigned long)geteuid());
    const char *problem = make_private_directory(directory);
    char *path = NULL;

    if (problem)
        buffer_printf(error, "cannot keep the socket in %s: %s; set SHADERCD_SOCKET", directory,
                      problem);
    else
        path = string_format("%s/%016" PRIx64 ".sock", directory, setup_hash(config));
    free(directory);
    return path;
}

char *worker_program(void)
{
    char *self = path_of_executable();
    char *directory = path_directory(self ? self : "");
    char *path = string_format("%s/shadercd-worker", directory);

    if (access(path, X_OK) < 0) {
        free(path);
        path = string_format("%s/" BINDIR_TO_LIBEXECDIR "/shadercd-worker", directory);
    }
    free(directory);
    free(self);
    return path;
}
