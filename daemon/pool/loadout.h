/* What a pool's workers are to load, and what they say they have loaded. It starts as {}. */
#pragma once

#include "daemon/pool/pool.h"

typedef struct {
    char *path;
    uint64_t stamp;
    size_t toolchain; /* its index in the config, or SIZE_MAX for the worker */
} Watched;

typedef struct {
    cJSON *description; /* NULL until a worker has given it */
    Watched *watched;
    size_t watched_count;
} Loadout;

/* Appends the frame that tells a worker what to load. */
void loadout_begin(Loadout *loadout, const char *program, const Config *config, Buffer *setup);

/* Copies the first worker's greeting, and holds later ones to it. Returns what is wrong, for the
 * caller to free, or NULL. */
char *loadout_take(Loadout *loadout, const cJSON *greeting);

void loadout_free(Loadout *loadout);

/* Append a text that only equal dialects share, and the frame that has a worker warm up for one. */
void loadout_name_dialect(const Request *dialect, Buffer *key);
void loadout_encode_dialect(const Request *dialect, Buffer *frame);

const Loadout *pool_loadout(const Pool *pool);
