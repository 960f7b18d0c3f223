/* Stands in for the daemon's listener, pool and store, through the linker's --wrap, so that an
 * input decides what clients and workers say and what the cache holds. The rest of the daemon is
 * real. */
#pragma once

#include "daemon/pool/pool.h"

/* Runs a daemon, calling `step` once in each turn of its loop. When that returns false, the clients
 * leave, the workers crash, and the daemon is stopped. */
void stand_ins_run_daemon(bool (*step)(void *context), void *context);

/* Any number names some client, which connects if need be. */
void client_says(unsigned number, Bytes bytes);
void client_leaves(unsigned number);

/* Any number names some running job's worker, if there is one. */
void worker_says(unsigned number, const Frame *frame);
void worker_fails(unsigned number, RunFailure failure);

/* The next look-up that finds nothing finds this instead. It is borrowed. */
void store_plant(Bytes value);
