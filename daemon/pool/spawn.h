/* A worker's process on Windows: in a job object of its own, which ends it when the daemon goes. */
#pragma once

#include "support/win32.h"

typedef struct {
    unsigned job_seconds, memory_mib;
    bool sandbox;
} Confinement;

typedef struct {
    HANDLE process, job, standard_error;
} Spawned;

/* Returns the descriptor of its channel, or a negative errno value. */
int spawn_worker(char *program, const Confinement *confinement, Spawned *spawned);

/* Lets it compute for one more job's time. */
void spawned_renew(const Spawned *spawned, const Confinement *confinement);

/* False while it lives. */
bool spawned_has_exited(const Spawned *spawned, unsigned *status);
void spawned_read_last_words(const Spawned *spawned, size_t most, Buffer *words);

/* Kills it if it still lives. */
void spawned_end(Spawned *spawned);
