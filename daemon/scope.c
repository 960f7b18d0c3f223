#include "daemon/scope.h"

#include <string.h>

/* Beyond this, files that no job holds are forgotten, and asked for again if they are needed. */
enum {
    MOST_BYTES_KEPT = 64 << 20
};
enum {
    LONGEST_PROBLEM = 200
};

static size_t footprint(const File *file)
{
    return 4 * sizeof *file + 2 * strlen(file->path) +
           (file->content ? 2 * content_bytes(file->content).size : 0);
}

static void charge(const File *file)
{
    file->scope->bytes += footprint(file);
    *file->scope->charged += footprint(file);
}

static void refund(const File *file)
{
    file->scope->bytes -= footprint(file);
    *file->scope->charged -= footprint(file);
}

static void file_free(void *value)
{
    File *file = value;

    refund(file);
    list_remove(&file->unused);
    if (file->content)
        content_release(file->content);
    free(file->path);
    free(file->problem);
    free(file);
}

Scope *scope_new(uint64_t id, size_t *charged)
{
    Scope *scope = memory_zeroed(1, sizeof *scope);

    scope->id = id;
    scope->charged = charged;
    return scope_retain(scope);
}

Scope *scope_retain(Scope *scope)
{
    scope->references++;
    return scope;
}

void scope_release(Scope *scope)
{
    if (--scope->references)
        return;
    table_free(&scope->files, file_free);
    free(scope);
}

File *scope_find(const Scope *scope, const char *path)
{
    return table_get(&scope->files, bytes_of_string(path));
}

File *scope_hold(Scope *scope, const char *path)
{
    File *file = scope_find(scope, path);

    if (!file) {
        file = memory_zeroed(1, sizeof *file);
        file->scope = scope;
        file->path = string_copy(path);
        table_put(&scope->files, bytes_of_string(path), file);
        charge(file);
    }
    list_remove(&file->unused);
    file->users++;
    return file;
}

void file_release(File *file)
{
    Scope *scope = file->scope;

    if (--file->users == 0)
        list_append(&scope->unused, &file->unused, file);
    /* A private scope must keep all: its source may have come from the client's memory. */
    while (scope->id && scope->bytes > MOST_BYTES_KEPT && scope->unused.count) {
        File *oldest = list_first(&scope->unused);
        file_free(table_remove(&scope->files, bytes_of_string(oldest->path)));
    }
}

void file_settle(File *file, FileState state, Content *content, const char *problem)
{
    refund(file);
    file->state = state;
    file->content = content;
    file->problem =
        problem ? bytes_to_string((Bytes){problem, strnlen(problem, LONGEST_PROBLEM)}) : NULL;
    charge(file);
}

bool file_is_settled(const File *file)
{
    return file->state > FILE_ASKED;
}
