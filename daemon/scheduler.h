/* Which waiting job gets the next worker: fair between shares (tenants), then between their lanes
 * (connections). Whoever has the least running goes first, so a lone compile overtakes a batch.
 * All three types start as {}; nothing here does I/O or owns a job. */
#pragma once

#include <stdint.h>

#include "support/list.h"

typedef struct {
    size_t running;
    uint64_t last_turn;
    Link link;    /* in its parent's `waiting`, while it has something to run */
    List waiting; /* a scheduler's shares, a share's lanes, a lane's jobs */
} Claim;

typedef struct {
    Claim claim;
} Scheduler;

typedef struct {
    Claim claim;
    Scheduler *scheduler;
    size_t most_running; /* 0 for no limit */
} Share;

typedef struct {
    Claim claim;
    Share *share;
    bool held; /* its jobs stay queued for now */
} Lane;

/* A queued job is withdrawn with list_remove on its link. */
void lane_enqueue(Lane *lane, Link *link, void *job, bool first);

/* Takes the next job out of its lane and counts it as running; NULL when there is none. */
void *scheduler_next(Scheduler *scheduler);
void lane_job_stopped(Lane *lane);
/* For a job that was stopped, and then runs without queueing again. */
void lane_job_started(Lane *lane);

/* Call before freeing. */
void lane_leave(Lane *lane);
void share_leave(Share *share);
