/* The running daemon: it owns the listener, the connections, the pool and the caches, and is the
 * one place where starting and stopping are decided. */
#pragma once

#include "daemon/cache/store.h"
#include "daemon/content.h"
#include "daemon/metrics.h"
#include "daemon/pool/pool.h"
#include "daemon/remote/remote.h"
#include "daemon/scrape.h"
#include "daemon/tenant.h"
#include "daemon/timer.h"

typedef struct {
    const char *socket_path;
    const char *config_path; /* may be NULL */
    bool is_detached;        /* a client started it, so it may exit and be started again */
    void (*on_ready)(const char *socket_path);
    Remote *remote; /* loaded but not started; NULL without a server */
} DaemonSetup;

struct Daemon {
    DaemonSetup setup;
    Config config;
    uint64_t config_stamp, start_time, drain_deadline;
    uv_loop_t loop;
    uv_idle_t pump;
    uv_signal_t signals[3];
    Timer *idle_timer, *retry_timer, *patrol_timer;
    bool has_served, is_stopping, has_stopped, is_backing_off, is_patrolling;
    int exit_code;

    List endpoints;
    ScrapeServer *scrape_server;
    Table tenants;
    List connections;
    List paused; /* connections that are not read from, for back-pressure */
    Usage usage;
    Pool *pool;          /* NULL while there is no ready one */
    Pool *next_pool;     /* one that is starting */
    Config *next_config; /* what it is starting with, during a reload */
    bool reload_is_due;
    List reload_askers; /* connections that wait to hear how it went */
    unsigned failed_starts;
    cJSON *description; /* from the last ready pool */
    Store *store;       /* NULL with the cache off */
    Remote *remote;
    Contents contents;

    Scheduler scheduler;

    List admitting; /* connections with jobs that may begin */
    List woken;     /* jobs whose wait is over */
    List running;
    Table flights;        /* from a key to the job that will produce its result */
    List short_of_memory; /* jobs whose turn has come, until there is room for them */
    uint64_t granted_mib;
    JobCounts counts;
    Metrics metrics;
};

/* Serves until stopped, and returns the exit status. Takes the config over. */
int daemon_run(const DaemonSetup *setup, Config *config);

/* Has the loop admit, continue and dispatch jobs before it next waits. */
void daemon_wake(Daemon *daemon);

/* Dispatches nothing for a moment, because the system is short of something. */
void daemon_back_off(Daemon *daemon);

/* Gives up the socket, finishes the running jobs, and exits. */
void daemon_stop(Daemon *daemon);
