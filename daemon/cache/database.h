/* The cache's SQLite file: keys to checked values, within a size cap. Calls block, and come from
 * one thread. No failure is the caller's concern: a read misses, and a write is dropped. */
#pragma once

#include "daemon/digest.h"

typedef struct Database Database;

typedef struct {
    uint64_t entries, bytes;
    bool usable;
} DatabaseUsage;

/* The file is opened on first use, and again after it was damaged or removed. */
Database *database_new(const char *directory, uint64_t most_bytes);
void database_free(Database *database);
void database_resize(Database *database, uint64_t most_bytes);

/* Appends the value. The use is remembered for eviction, and written by a later flush. */
bool database_get(Database *database, const Digest *key, Buffer *value);

/* Begins a transaction if none is open. */
void database_put(Database *database, const Digest *key, Bytes value);

/* Commits what was put and evicts. `with_uses` also writes remembered uses when nothing was put. */
void database_flush(Database *database, bool with_uses);
bool database_has_unwritten_uses(const Database *database);

void database_clear(Database *database);
DatabaseUsage database_usage(Database *database);
