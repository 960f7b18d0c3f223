/* Keeps the daemon supplied with a pool: the first, one after the base worker has died, and one for
 * a new config. A pool takes over only once it is ready; running jobs finish in the old one. */
#pragma once

#include "daemon/daemon.h"

/* Starts a pool unless there is one, ready or starting. */
void workers_ensure(Daemon *daemon);

/* Reads the config again. If anything fails, the old config and pool stay. */
void workers_reload(Daemon *daemon);

void workers_retire(Daemon *daemon);

/* Whether a daemon that a client started now would differ: in config, worker or a compiler. */
bool workers_are_stale(const Daemon *daemon);

/* The ready pool's identity, or NULL. */
const char *workers_identity(const Daemon *daemon);
