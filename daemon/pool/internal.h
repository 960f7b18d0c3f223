/* What the parts of a pool share on Linux: the base worker, templates and runs. */
#pragma once

#include "daemon/channel.h"
#include "daemon/pool/forker.h"
#include "daemon/pool/loadout.h"
#include "daemon/pool/pool.h"
#include "daemon/pool/verdict.h"
#include "daemon/timer.h"
#include "support/list.h"

struct Pool {
    uv_loop_t *loop;
    const PoolEvents *events; /* NULL once retired */
    void *owner;
    unsigned job_seconds, job_stack_mib, most_templates;
    Forker *base; /* NULL once gone */
    Timer *start_timer;
    Loadout loadout;
    List templates; /* the least recently used first */
    uint64_t last_child;
};

typedef struct {
    Pool *pool;
    Link link;
    char *dialect;
    uint64_t number;
    Forker *forker; /* NULL once gone */
    bool is_warm;
    List runs;
    Run *spare; /* forked ahead, and in `runs` too */
} Template;

struct Run {
    Template *template;
    Link link;
    uint64_t number;
    Channel *channel;
    int standard_error;
    Timer *timer;
    const RunEvents *events; /* NULL for a spare */
    void *owner;
    bool channel_ended, process_ended;
    RunFailure failure;
    int exit_status;
};

void pool_free_if_done(Pool *pool);

/* Finds or forks the template. NULL when that fails. */
Template *template_for(Pool *pool, const Request *dialect);
/* Ends it if it has no job and is not worth keeping. */
void template_tidy(Template *template);

Run *run_fork(Template *template);
void run_start_clock(Run *run);
/* `message` is NULL when the template has died. */
void run_process_ended(Run *run, const Control *message);
/* As run_end, but leaves the template alone. */
void run_free(Run *run);
