/* The sockets that the daemon listens on: its own, which is the admin socket, and those of the
 * config's tenants. They decide who is admitted, and as which tenant. */
#pragma once

#include "daemon/daemon.h"
#include "support/socket.h"

/* Opens the daemon's own socket. Sets *is_taken if another daemon answers there. */
bool endpoints_open_own(Daemon *daemon, bool *is_taken, Buffer *error);

/* Opens those of the config's sockets that are not open yet. */
bool endpoints_open_tenants(Daemon *daemon, const Config *config, Buffer *error);

/* Closes the sockets that the daemon's config does not name, and starts accepting on the rest. */
void endpoints_follow_config(Daemon *daemon);

void endpoints_close_all(Daemon *daemon);

/* Adds to `status` the tenants' sockets whose files were removed or replaced. */
void endpoints_describe(const Daemon *daemon, cJSON *status);

/* Whether the peer may use the socket at that path. *config is NULL for the daemon's own. */
bool endpoints_admit(const Daemon *daemon, const char *path, int descriptor, const Peer *peer,
                     const TenantConfig **config);
