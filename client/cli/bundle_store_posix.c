#include "client/cli/bundle_store.h"

#include <dirent.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "support/file.h"
#include "support/locations.h"

#define EXTENSION "replay"

enum {
    MOST_BUNDLES = 32
};

static int is_bundle(const struct dirent *entry)
{
    return strcmp(path_extension(entry->d_name), EXTENSION) == 0;
}

/* Names start with the time, so they sort by age. */
static void remove_oldest(const char *directory)
{
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, is_bundle, alphasort);

    for (int i = 0; i < count; i++) {
        char *path = string_format("%s/%s", directory, entries[i]->d_name);
        if (i < count - MOST_BUNDLES)
            unlink(path);
        free(path);
        free(entries[i]);
    }
    free(entries);
}

char *bundle_save(Bytes bundle)
{
    char *cache = bundle.size ? cache_directory() : NULL;
    struct timespec now;

    if (!cache)
        return NULL;
    clock_gettime(CLOCK_REALTIME, &now);

    char *directory = string_format("%s/replays", cache);
    char *path = string_format("%s/%" PRIx64 "." EXTENSION, directory,
                               (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec);
    /* chmod fails on another user's folder, which is no place for this user's source. */
    if (directory_make(directory, 0700) || chmod(directory, 0700) < 0 || file_replace(path, bundle))
        string_replace(&path, NULL);
    else
        remove_oldest(directory);
    free(directory);
    free(cache);
    return path;
}
