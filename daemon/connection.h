/* One client: its messages, its scopes and its jobs. A closed connection stays in memory while a
 * job of its own still works for other clients. */
#pragma once

#include "daemon/channel.h"
#include "daemon/daemon.h"
#include "daemon/scope.h"
#include "support/socket.h"

/* A default compiler that the client's environment names. */
typedef struct {
    char *path;
    uint64_t stamp;
} WantedCompiler;

typedef struct {
    Daemon *daemon;
    Link link;
    size_t references;
    Channel *channel; /* NULL once closed */
    int descriptor;
    char *socket_path;
    Peer peer;
    Tenant *tenant;
    char *group; /* its results are shared with this trust group alone */
    bool is_admin;
    bool has_greeted, was_told_of_stop, was_warned, awaits_exit;
    WantedCompiler wanted[2];

    Table jobs_by_id, scopes;
    List jobs;
    List unadmitted;
    size_t preparing; /* admitted jobs that are still gathering their files */
    Link admitting;
    Lane lane;

    Link paused;
    size_t held_bytes; /* in requests and scopes */
    size_t charged_bytes, last_unsent;
    size_t open_questions;
    bool is_slow_to_answer, was_heard;
    unsigned stuck_patrols;

    StoreTask *cache_task;
    Link awaiting_reload;
    uint64_t command_id; /* of the one that is under way */
} Connection;

/* Takes the descriptor over. A peer who may not use that socket is told so and dropped. */
void connection_open(Daemon *daemon, const char *socket_path, int descriptor);
/* One with no client, for the jobs that the farm gives us in that trust group. They are a tenant
 * of their own. End it with connection_release. */
Connection *connection_for_farm(Daemon *daemon, const char *group);
/* Tells the client to come back later, and closes. */
void connection_send_away(Connection *connection);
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

/* Gives its jobs workers only while the client reads its results and answers about files. */
void connection_update_hold(Connection *connection);

/* Notes that it may be able to admit more jobs; connection_admit_jobs then does so. */
void connection_offer_jobs(Connection *connection);
void connection_admit_jobs(Connection *connection);

/* After a reload: closes those that would now be refused, or be in another trust group. */
void connections_follow_config(Daemon *daemon);

/* While stopping: sends clients elsewhere as their running jobs end. True when none is left. */
bool connections_wind_down(Daemon *daemon);
