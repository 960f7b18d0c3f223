/* Which command of a run writes which file, so that one that reads the file can wait for it.
 * Commands are known by their number in the run. */
#pragma once

#include "support/list.h"
#include "support/table.h"

typedef struct {
    size_t number;
    size_t written_at; /* how many commands had finished once this one had; 0 until then */
    bool failed;
    List waiting; /* for the runner to fill */
} Writer;

/* Starts as {}. */
typedef struct {
    Table by_identity;
    Table identities; /* by path, so that each is looked up on disk once */
} Writers;

/* NULL when no command writes the file, however its path is spelt. */
Writer *writers_find(Writers *writers, const char *path);

/* Makes this command the file's latest writer. */
void writers_add(Writers *writers, const char *path, size_t number);

void writers_free(Writers *writers);
