#include "client/cli/build/search.h"

#include <errno.h>
#include <string.h>

#include "client/cli/build/text.h"
#include "support/file.h"
#include "support/table.h"

typedef struct {
    Search *search;
    Table matched, listed;
    FileFacts skipped;
} Walk;

static void add_once(Table *seen, StringList *list, const char *text)
{
    if (!table_put(seen, bytes_of_string(text), list))
        string_list_add(list, text);
}

static bool add_if_file(Walk *walk, const char *path)
{
    char *located = path_join(walk->search->base, path), *directory = path_directory(located);
    bool found = file_facts(located).kind == KIND_FILE;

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
    FileFacts facts = follow_links ? file_facts(located) : link_facts(located);

    free(located);
    return facts.kind == KIND_DIRECTORY &&
           (facts.device != walk->skipped.device || facts.number != walk->skipped.number);
}

static StringList list_matching(Walk *walk, const char *directory, const char *pattern)
{
    char *located = path_join(walk->search->base, directory[0] ? directory : ".");
    StringList names = {}, paths = {};
    int error = directory_list(located, &names);

    if (error && error != ENOENT && error != ENOTDIR && !walk->search->error)
        walk->search->error = string_format("cannot list %s: %s", located, strerror(error));
    add_once(&walk->listed, &walk->search->directories, located);
    for (size_t i = 0; i < names.count; i++)
        if (path_name_matches(pattern, names.items[i]))
            string_list_adopt(&paths, path_join(directory, names.items[i]));
    string_list_free(&names);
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
        string_list_adopt(&paths, path_join(directory, segment));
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
    Walk walk = {.search = search, .skipped = file_facts(search->skipped)};
    size_t spellings = braces_count(search->pattern);

    clear_results(search);
    /* A file's own name may hold brackets or braces. */
    if (add_if_file(&walk, search->pattern))
        spellings = 0;
    if (spellings > LIMIT_GLOB_SPELLINGS)
        search->error = string_format("its braces give over %d patterns", LIMIT_GLOB_SPELLINGS);
    for (size_t i = 0; i < spellings && !search->error; i++) {
        char *pattern = path_use_slashes(braces_expand(search->pattern, i));
        char *root = bytes_to_string((Bytes){pattern, path_root_size(pattern)});
        descend(&walk, root, pattern + strlen(root));
        free(root);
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
