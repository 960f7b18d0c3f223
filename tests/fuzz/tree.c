/* Stands in for directories, so that no glob in an input lists a real one. Each holds the same few
 * names, and "sub" within "sub" is not there. libFuzzer lists real ones between inputs. */

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "support/file.h"
#include "tests/fuzz/files.h"

STAND_IN(stat64);
STAND_IN(lstat64);
STAND_IN(realpath);
STAND_IN(opendir);
STAND_IN(readdir64);
STAND_IN(closedir);
typeof(opendir) __real_opendir;
typeof(closedir) __real_closedir;

typedef struct {
    size_t position;
    struct dirent64 entry;
} Listing;

int __wrap_stat64(const char *path, struct stat64 *status)
{

    bool is_file = path_extension(path)[0];

    *status = (struct stat64){.st_mode = is_file ? S_IFREG : S_IFDIR, .st_ino = strlen(path)};
    errno = ENOENT;
    return strstr(path, "sub/sub") || strpbrk(path, "*?[{") ? -1 : 0;
}

int __wrap_lstat64(const char *path, struct stat64 *status)
{
    return __wrap_stat64(path, status);
}

char *__wrap_realpath(const char *path, char *resolved)
{
    errno = ENOENT;
    return NULL;
}

DIR *__wrap_opendir(const char *path)
{
    if (!files_all()->count)
        return __real_opendir(path);
    errno = EACCES;
    return strstr(path, "locked") ? NULL : memory_zeroed(1, sizeof(Listing));
}

struct dirent64 *__wrap_readdir64(DIR *stream)
{
    static const struct dirent64 entries[] = {
        {.d_name = ".."},     {.d_name = "a.frag"}, {.d_name = "b.vert"},
        {.d_name = "c.hlsl"}, {.d_name = "sub"},
    };
    Listing *listing = (Listing *)stream;

    if (listing->position == COUNT_OF(entries))
        return NULL;
    listing->entry = entries[listing->position++];
    return &listing->entry;
}

int __wrap_closedir(DIR *stream)
{
    if (!files_all()->count)
        return __real_closedir(stream);
    free(stream);
    return 0;
}
