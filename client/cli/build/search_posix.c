#include "client/cli/build/search.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "client/cli/build/text.h"
#include "support/file.h"
#include "support/table.h"

typedef struct {
    Search *search;
    Table matched, listed;
    struct stat skipped;
} Walk;

static void add_once(Table *seen, StringList *list, const char *text)
{
    if (!table_put(seen, bytes_of_string(text), list))
        string_list_add(list, text);
}

static bool add_if_file(Walk *walk, const char *path)
{
    char *located = path_join(walk->search->base, path), *directory = path_directory(located);
    struct stat status;
    bool found = stat(located, &status) == 0 && S_ISREG(status.st_mode);

    add_once(&walk->listed, &walk->search->directories, directory);
    if (found)
        add_once(&walk->matched, &walk->search->matches, path);
    free(directory);
    free(located);
    return found;
}

/* ** follows no link to a directory, since one may lead in a circle. */
static bool may_enter(const Walk *walk, const char *path, bool follow_links)
{
    char *located = path_join(walk->search->base, path);
    struct stat status;
    bool found = (follow_links ? stat(located, &status) : lstat(located, &status)) == 0;

    free(located);
    return found && S_ISDIR(status.st_mode) &&
           (status.st_dev != walk->skipped.st_dev || status.st_ino != walk->skipped.st_ino);
}

static StringList list_matching(Walk *walk, const char *directory, const char *pattern)
{
    char *located = path_join(walk->search->base, directory[0] ? directory : ".");
    DIR *stream = opendir(located);
    StringList paths = {};

    if (!stream && errno != ENOENT && errno != ENOTDIR && !walk->search->error)
        walk->search->error = string_format("cannot list %s: %s", located, strerror(errno));
    add_once(&walk->listed, &walk->search->directories, located);
    for (const struct dirent *item; stream && (item = readdir(stream));)
        if (strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0 &&
            fnmatch(pattern, item->d_name, FNM_PERIOD) == 0)
            string_list_adopt(&paths, path_join(directory, item->d_name));
    if (stream)
        closedir(stream);
    free(located);
    return paths;
}

static void descend(Walk *walk, const char *directory, const char *pattern)
{
    size_t size = strcspn(pattern, "/");
    const char *rest = pattern + size + strspn(pattern + size, "/");
    char *segment = bytes_to_string((Bytes){pattern, size});
    bool any_depth = strcmp(segment, "**") == 0, literal = !strpbrk(segment, "*?[\\");
    StringList paths = {};

    if (any_depth)
        descend(walk, directory, rest[0] ? rest : "*");
    if (literal)
        string_list_adopt(&paths, path_join(directory, size ? segment : "/"));
    else
        paths = list_matching(walk, directory, segment);
    for (size_t i = 0; i < paths.count; i++) {
        if (rest[0] || any_depth) {
            if (literal || may_enter(walk, paths.items[i], !any_depth))
                descend(walk, paths.items[i], any_depth ? pattern : rest);
        } else if (!add_if_file(walk, paths.items[i]) && literal &&
                   walk->search->takes_directories && may_enter(walk, paths.items[i], true)) {
            descend(walk, paths.items[i], "**");
        }
    }
    string_list_free(&paths);
    free(segment);
}

static uint64_t hash_results(const Search *search)
{
    return text_hash_list(text_hash_list(text_hash(0, search->error), &search->matches),
                          &search->directories);
}

static void clear_results(Search *search)
{
    string_list_free(&search->matches);
    string_list_free(&search->directories);
    string_replace(&search->error, NULL);
}

void search_run(Search *search)
{
    Walk walk = {.search = search};
    size_t spellings = braces_count(search->pattern);

    clear_results(search);
    if (stat(search->skipped, &walk.skipped) < 0)
        walk.skipped = (struct stat){};
    /* A file's own name may hold brackets or braces. */
    if (add_if_file(&walk, search->pattern))
        spellings = 0;
    if (spellings > LIMIT_GLOB_SPELLINGS)
        search->error = string_format("its braces give over %d patterns", LIMIT_GLOB_SPELLINGS);
    for (size_t i = 0; i < spellings && !search->error; i++) {
        char *pattern = braces_expand(search->pattern, i);
        descend(&walk, "", pattern);
        free(pattern);
    }
    table_free(&walk.matched, NULL);
    table_free(&walk.listed, NULL);
    text_sort(&search->matches);
    text_sort(&search->directories);
}

bool search_is_stale(const Search *search)
{
    Search again = {.base = search->base,
                    .pattern = search->pattern,
                    .skipped = search->skipped,
                    .takes_directories = search->takes_directories};

    search_run(&again);
    bool stale = hash_results(&again) != hash_results(search);
    clear_results(&again);
    return stale;
}

void search_free(Search *search)
{
    clear_results(search);
    free(search->base);
    free(search->pattern);
    free(search->skipped);
    *search = (Search){};
}
