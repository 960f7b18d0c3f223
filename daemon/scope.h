/* A snapshot of a client's files, misses included, shared by the jobs that name it. It only
 * remembers: asking the client is the connection's business. */
#pragma once

#include "daemon/content.h"

typedef enum {
    FILE_UNASKED,
    FILE_ASKED,
    FILE_FOUND,
    FILE_MISSING, /* a compiler would go on to its next search directory */
    FILE_TOO_LARGE,
    FILE_FAILED,
} FileState;

typedef struct Scope Scope;

typedef struct {
    Scope *scope;
    char *path;
    FileState state;
    Content *content; /* when found */
    char *problem;    /* the client's words, when not */
    size_t users;
    Link unused;
    List waiters;
} File;

struct Scope {
    uint64_t id; /* the client's; 0 for a job's private scope */
    size_t references;
    Table files;
    List unused; /* files that no job holds, the oldest first */
    size_t bytes;
    size_t *charged; /* a sum that `bytes` is kept in */
};

/* `charged` must outlive it. */
Scope *scope_new(uint64_t id, size_t *charged);
Scope *scope_retain(Scope *scope);
void scope_release(Scope *scope);

/* Returns the path's entry, made if need be. It lasts until file_release. */
File *scope_hold(Scope *scope, const char *path);
void file_release(File *file);

/* NULL when the path has no entry. */
File *scope_find(const Scope *scope, const char *path);

/* Records the answer. Takes over the reference to `content`, which is NULL unless found. */
void file_settle(File *file, FileState state, Content *content, const char *problem);
bool file_is_settled(const File *file);
