/* The running daemon: it owns the listener, the connections, the pool and the cache, and is the one
 * place where starting and stopping are decided. */
#pragma once

#include "daemon/cache/store.h"
#include "daemon/content.h"
#include "daemon/listener.h"
#include "daemon/pool/pool.h"
#include "daemon/scheduler.h"
#include "daemon/timer.h"

typedef struct {
    const char *socket_path;
    const char *config_path; /* may be NULL */
    bool is_detached;        /* a client started it, so it may exit and be started again */
    void (*on_ready)(const char *socket_path);
} DaemonSetup;

typedef struct {
    uint64_t compiled, reused, remote, failed;
} JobCounts;

typedef struct {
    DaemonSetup setup;
    Config config;
    uint64_t config_stamp, start_time, drain_deadline;
    uv_loop_t loop;
    uv_idle_t pump;
    uv_signal_t stop_signals[2];
    Timer *idle_timer, *retry_timer;
    bool has_served, is_stopping, has_stopped, is_backing_off;
    int exit_code;

    Listener *listener;
    List connections;
    Pool *pool;      /* NULL while there is no ready one */
    Pool *next_pool; /* one that is starting */
    unsigned failed_starts;
    cJSON *passes; /* as the last ready pool described them */
    Store *store;  /* NULL with the cache off */
    Contents contents;

    Scheduler scheduler;
    Share share;
    List admitting; /* connections with jobs that may begin */
    List woken;     /* jobs whose wait is over */
    List running;
    Table flights; /* from a key to the job that will produce its result */
    size_t job_count;
    JobCounts counts;
} Daemon;

/* Serves until stopped, and returns the exit status. Takes the config over. */
int daemon_run(const DaemonSetup *setup, Config *config);

/* Has the loop admit, continue and dispatch jobs before it next waits. */
void daemon_wake(Daemon *daemon);

/* Dispatches nothing for a moment, because the system is short of something. */
void daemon_back_off(Daemon *daemon);

/* Gives up the socket, finishes the running jobs, and exits. */
void daemon_stop(Daemon *daemon);

/* Whether a daemon started now would differ: the config, the worker or a compiler has changed. */
bool daemon_is_stale(const Daemon *daemon);

/* The ready pool's identity, or NULL. */
const char *daemon_compiler_identity(const Daemon *daemon);
