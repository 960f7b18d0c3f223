/* Bounds what clients can make the daemon hold, for each tenant and in all. Past a limit their
 * connections are not read from, so they wait; nothing fails. */
#pragma once

#include "daemon/connection.h"

bool pressure_has_room_for_connection(const Daemon *daemon, const Tenant *tenant);

/* Brings the connection's bytes up to date in its tenant's usage and the daemon's. */
void pressure_account(Connection *connection);

/* Whether it holds so many bytes that no more of its jobs should gather their files. */
bool pressure_is_on_bytes(const Connection *connection);

/* After input: pauses the connection, or sends it away if pausing has not been enough. */
void pressure_apply(Connection *connection);

/* Resumes the paused connections that may go on. */
void pressure_relieve(Daemon *daemon);

/* The patrol timer's callback: drops clients that have stalled, and reassures those that wait. */
void pressure_patrol(void *owner);
void pressure_begin_patrols(Daemon *daemon);
