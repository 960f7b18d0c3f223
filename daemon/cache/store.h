/* The cache's database on a thread of its own, so that the disk never stalls the event loop. Tasks
 * are done in the order given, and their callbacks come on the loop. */
#pragma once

#include <uv.h>

#include "daemon/cache/database.h"

typedef struct Store Store;
typedef struct StoreTask StoreTask;

enum {
    STORE_MOST_KEYS = 3
};

typedef struct {
    bool found;
    size_t index; /* of the key */
    Buffer value;
    DatabaseUsage usage; /* for store_measure */
} StoreAnswer;

typedef void StoreCallback(void *owner, const StoreAnswer *answer);

/* NULL when no thread can be had. */
Store *store_open(uv_loop_t *loop, const char *directory, uint64_t most_bytes);
/* Waits for the writes that are queued. No callback follows. */
void store_close(Store *store);

void store_resize(Store *store, uint64_t most_bytes);

/* Answers with the first of the keys that has a value. */
StoreTask *store_get(Store *store, const Digest *keys, size_t count, StoreCallback *done,
                     void *owner);

/* Takes the value over. It is dropped if the disk has fallen too far behind. */
void store_put(Store *store, const Digest *key, Buffer *value);

StoreTask *store_measure(Store *store, bool clear_first, StoreCallback *done, void *owner);

/* Keeps the callback from coming. */
void store_abandon(StoreTask *task);
