#include "client/cli/bundle_store.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "client/cli/build/text.h"
#include "support/file.h"
#include "support/locations.h"

#define EXTENSION "replay"

enum {
    MOST_BUNDLES = 32
};

/* Names start with the time, so they sort by age. */
static void remove_oldest(const char *directory)
{
    StringList names = {};

    directory_list(directory, &names);
    text_sort(&names);
    for (size_t i = names.count, seen = 0; i--;) {
        char *path = string_format("%s/%s", directory, names.items[i]);
        if (strcmp(path_extension(path), EXTENSION) == 0 && ++seen > MOST_BUNDLES)
            file_remove(path);
        free(path);
    }
    string_list_free(&names);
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
    /* Another user's folder is no place for this user's source. */
    if (directory_make_private(directory) || file_replace(path, bundle))
        string_replace(&path, NULL);
    else
        remove_oldest(directory);
    free(directory);
    free(cache);
    return path;
}
