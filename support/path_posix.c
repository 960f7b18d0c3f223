#include "support/path.h"

#include <fnmatch.h>
#include <limits.h>
#include <unistd.h>

enum {
    MOST_SYMLINKS = 40
};

char *path_absolute(const char *path)
{
    char *directory = path[0] == '/' ? NULL : getcwd(NULL, 0);
    char *absolute =
        directory ? string_format("%s/%s", directory, path) : string_format("%s", path);

    free(directory);
    return absolute;
}

static char *read_link(const char *path)
{
    Buffer target = {};
    ssize_t size = readlink(path, buffer_reserve(&target, PATH_MAX), PATH_MAX);

    if (size < 0) {
        buffer_free(&target);
        return NULL;
    }
    buffer_commit(&target, (size_t)size);
    return buffer_take_string(&target);
}

char *path_follow_links(const char *path)
{
    char *current = string_copy(path);

    for (char *target = NULL, depth = 0; depth < MOST_SYMLINKS && (target = read_link(current));
         depth++) {
        int kept = target[0] == '/' ? 0 : (int)(path_base_name(current) - current);
        char *next = string_format("%.*s%s", kept, current, target);
        free(target);
        free(current);
        current = next;
    }
    return current;
}

char *path_real(const char *path)
{
    return realpath(path, NULL);
}

char *path_fold(char *path)
{
    return path;
}

char *path_for_library(const char *path)
{
    return string_format("%s", path);
}

bool path_name_matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_PERIOD) == 0;
}
