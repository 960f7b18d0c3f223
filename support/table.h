/* A hash table from bytes to non-NULL pointers. It starts as {} and copies its keys; the values
 * stay the caller's. */
#pragma once

#include "support/bytes.h"

typedef struct TableEntry TableEntry;

typedef struct {
    TableEntry **buckets;
    size_t bucket_count;
    size_t count;
} Table;

#define TABLE_KEY(object) ((Bytes){(const char *)&(object), sizeof(object)})

void *table_get(const Table *table, Bytes key);
/* Both return the value that the key had, or NULL. */
void *table_put(Table *table, Bytes key, void *value);
void *table_remove(Table *table, Bytes key);

/* For a table that is a set: adds the key, and returns the table's own copy of it. */
Bytes table_intern(Table *table, Bytes key);

/* Removes the values for which `drop` returns true. It must not change the table itself. */
void table_sweep(Table *table, bool (*drop)(void *value, void *context), void *context);

/* `free_value` may be NULL. */
void table_free(Table *table, void (*free_value)(void *value));
