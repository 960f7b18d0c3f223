#include "support/user_folders.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/process.h"

static char *user_path(const char *variable, const char *under_home, const char *name)
{
    const char *base = environment_value(variable);
    const char *home = environment_value("HOME");

    if (base && base[0] == '/')
        return string_format("%s/%s", base, name);
    return home ? string_format("%s/%s/%s", home, under_home, name) : NULL;
}

char *user_config_file(void)
{
    return user_path("XDG_CONFIG_HOME", ".config", "shadercd/config.yaml");
}

char *user_cache_directory(void)
{
    return user_path("XDG_CACHE_HOME", ".cache", "shadercd");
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

char *socket_directory(Buffer *error)
{
    const char *runtime = environment_value("XDG_RUNTIME_DIR");
    struct stat status;

    /* After su, the variable often still names the first user's directory. */
    bool usable = runtime && stat(runtime, &status) == 0 && status.st_uid == geteuid();
    char *directory = usable ? string_format("%s/shadercd", runtime)
                             : string_format("/tmp/shadercd-%lu", (unsigned long)geteuid());
    const char *problem = make_private_directory(directory);

    if (problem) {
        buffer_printf(error, "cannot keep the socket in %s: %s; set SHADERCD_SOCKET", directory,
                      problem);
        string_replace(&directory, NULL);
    }
    return directory;
}
