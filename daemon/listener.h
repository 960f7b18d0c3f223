/* A listening socket. Of daemons that race for one path, exactly one gets it. */
#pragma once

#include <uv.h>

#include "support/bytes.h"

typedef struct Listener Listener;

/* Takes systemd's socket for the path, or claims the path, removing a stale socket. A public one
 * lets anyone connect, for the daemon to admit or refuse. Clients can connect from now on, and
 * wait. On failure, returns NULL with the cause in `error`, and sets *is_taken if another daemon
 * answers there. */
Listener *listener_open(uv_loop_t *loop, const char *path, bool is_public, bool *is_taken,
                        Buffer *error);

/* `accepted` takes each descriptor over. */
void listener_start(Listener *listener, void (*accepted)(void *owner, int descriptor), void *owner);

/* Whether the socket's file has been removed or replaced, so that no client can reach it. */
bool listener_is_unlinked(const Listener *listener);

/* Gives the path up at once, so that a new daemon can start while this one finishes. */
void listener_close(Listener *listener);
