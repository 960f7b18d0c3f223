#include "support/user_folders.h"

#include <string.h>

#include "support/file.h"
#include "support/locations.h"

static char *user_path(const char *variable, const char *name)
{
    const char *base = environment_value(variable);

    return base ? path_normalize(base, name) : NULL;
}

char *user_config_file(void)
{
    return user_path("APPDATA", "shadercd/config.yaml");
}

char *user_cache_directory(void)
{
    return user_path("LOCALAPPDATA", "shadercd");
}

/* Only the daemons' logs lie there. */
char *socket_directory(Buffer *error)
{
    char *cache = cache_directory(), *directory = cache ? path_normalize(cache, "daemons") : NULL;

    if (!directory)
        buffer_append_string(error, "LOCALAPPDATA is not set; set SHADERCD_SOCKET");
    free(cache);
    return directory;
}
