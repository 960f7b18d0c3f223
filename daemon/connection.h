/* One client: its messages, its scopes and its jobs. A closed connection stays in memory while a
 * job of its own still works for other clients. */
#pragma once

#include "daemon/channel.h"
#include "daemon/daemon.h"
#include "daemon/scope.h"
#include "support/socket.h"

typedef struct {
    Daemon *daemon;
    Link link;
    size_t references;
    Channel *channel; /* NULL once closed */
    Peer peer;
    bool has_greeted, was_told_of_stop, awaits_exit;
    const char *group;     /* its results are shared with this trust group alone */
    char *wanted_paths[2]; /* the client's default compilers, where they are not ours */

    Table jobs_by_id, scopes;
    List jobs;
    List unadmitted;
    size_t preparing; /* admitted jobs that are still gathering their files */
    Link admitting;
    Lane lane;
    StoreTask *cache_task;
    uint64_t cache_command_id;
} Connection;

/* Takes the descriptor over. A peer who may not use the daemon is told so and dropped. */
void connection_open(Daemon *daemon, int descriptor);
/* Cancels its jobs. */
void connection_close(Connection *connection);

Connection *connection_retain(Connection *connection);
void connection_release(Connection *connection);

/* Takes the encoded frame over. Does nothing once closed. */
void connection_send(Connection *connection, Buffer *frame);
/* Answers a job or command that was never started. */
void connection_send_result(Connection *connection, uint64_t id, const Result *result);

/* Has the client send the file, unless it has been asked already. */
void connection_ask(Connection *connection, uint64_t job_id, File *file);

/* Notes that it may be able to admit more jobs; connection_admit_jobs then does so. */
void connection_offer_jobs(Connection *connection);
void connection_admit_jobs(Connection *connection);

/* While stopping: sends clients elsewhere as their running jobs end. True when none is left. */
bool connections_wind_down(Daemon *daemon);
