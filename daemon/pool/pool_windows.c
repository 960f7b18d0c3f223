/* A worker is started ahead as the spare, warmed for one dialect when it is first wanted, and then
 * serves one tenant. It says "ready" once it has loaded, once it is warm, and each time that it has
 * put its memory back. A job may be sent before that, and waits in the pipe. */
#include "daemon/pool/pool.h"

#include <string.h>

#include "daemon/channel.h"
#include "daemon/pool/loadout.h"
#include "daemon/pool/spawn.h"
#include "daemon/pool/verdict.h"
#include "daemon/timer.h"
#include "protocol/control.h"
#include "support/list.h"
#include "support/locations.h"

enum {
    MOST_JOBS = 10000, /* what the system's libraries allocate for a job is not put back */
    EXIT_POLL_MILLISECONDS = 5,
    MOST_EXIT_POLLS = 400
};

struct Pool {
    uv_loop_t *loop;
    const PoolEvents *events; /* NULL once retired */
    void *owner;
    char *program;
    Buffer setup;
    Loadout loadout;
    Confinement confinement;
    unsigned job_stack_mib, most_idle;
    Run *spare;
    List idle; /* the least recently used first */
    List busy;
};

/* A worker, and the job that it has, if any. */
struct Run {
    Pool *pool;
    Link link;
    Spawned process;
    Channel *channel;
    Timer *timer;
    char *purpose; /* its tenant and dialect; NULL for the spare */
    unsigned awaited_readies, jobs, exit_polls;
    bool has_greeted, has_ended, may_serve_again;
    const RunEvents *events;
    void *owner;
};

static void worker_free(Run *run)
{
    if (run->pool->spare == run)
        run->pool->spare = NULL;
    spawned_end(&run->process);
    channel_close(run->channel);
    timer_free(run->timer);
    list_remove(&run->link);
    free(run->purpose);
    free(run);
}

static void fail_pool(Pool *pool, const char *cause)
{
    if (pool->events)
        pool->events->failed(pool->owner, pool, cause);
}

static void start_clock(Run *run)
{
    unsigned seconds = run->awaited_readies ? WARM_UP_SECONDS : run->pool->confinement.job_seconds;

    timer_start(run->timer, 1000 * (uint64_t)seconds);
}

static void report_end(Run *run)
{
    Result failure = {};
    unsigned status;

    if (run->awaited_readies) {
        run->events->failed(run->owner, RUN_LOST, NULL);
    } else if (!spawned_has_exited(&run->process, &status) && ++run->exit_polls < MOST_EXIT_POLLS) {
        timer_start(run->timer, EXIT_POLL_MILLISECONDS);
    } else if (status == JOB_EXIT_OUT_OF_MEMORY) {
        run->events->failed(run->owner, RUN_OUT_OF_MEMORY, NULL);
    } else {
        verdict_on_exit(status, run->pool->job_stack_mib, &failure);
        spawned_read_last_words(&run->process, LAST_WORDS_SIZE, &failure.diagnostics);
        verdict_end_last_words(&failure);
        run->events->failed(run->owner, RUN_FAILED, &failure);
        result_free(&failure);
    }
}

static void on_timer(void *owner)
{
    Run *run = owner;
    Result failure = {};

    if (!run->pool->loadout.description) {
        fail_pool(run->pool, run->has_ended ? "the worker died while it loaded its compilers"
                                            : "the worker did not finish loading its compilers");
    } else if (!run->events) {
        worker_free(run);
    } else if (run->has_ended) {
        report_end(run);
    } else {
        verdict_on_timeout(!run->awaited_readies, run->pool->confinement.job_seconds, &failure);
        run->events->failed(run->owner, RUN_FAILED, &failure);
        result_free(&failure);
    }
}

static void on_ended(void *owner, const char *problem)
{
    Run *run = owner;

    run->has_ended = true;
    timer_start(run->timer, 0);
}

static void take_greeting(Run *run, const cJSON *greeting)
{
    Pool *pool = run->pool;
    bool is_first = !pool->loadout.description;
    char *problem = loadout_take(&pool->loadout, greeting);

    run->has_greeted = true;
    if (problem) {
        on_ended(run, problem);
        fail_pool(pool, problem);
    } else {
        run->awaited_readies--;
        if (is_first)
            timer_stop(run->timer);
        if (is_first && pool->events)
            pool->events->ready(pool->owner, pool);
    }
    free(problem);
}

static void on_frame(void *owner, const Frame *frame)
{
    Run *run = owner;

    if (run->has_ended)
        return;
    if (!run->has_greeted) {
        take_greeting(run, frame->header);
    } else if (run->awaited_readies && strcmp(frame->type, "ready") == 0) {
        if (!--run->awaited_readies && run->events)
            start_clock(run);
    } else if (run->awaited_readies || !run->events) {
        on_ended(run, NULL);
    } else {
        run->may_serve_again =
            strcmp(frame->type, "result") == 0 && json_flag(frame->header, "again");
        run->events->frame(run->owner, frame);
    }
}

/* Returns 0 or an errno value. */
static int start_spare(Pool *pool)
{
    static const ChannelEvents events = {.frame = on_frame, .ended = on_ended};
    Spawned process;
    Buffer setup = {};
    int descriptor = spawn_worker(pool->program, &pool->confinement, &process);

    if (descriptor < 0)
        return -descriptor;
    Run *run = pool->spare = memory_zeroed(1, sizeof *run);
    *run = (Run){
        .pool = pool,
        .process = process,
        .channel = channel_open(pool->loop, descriptor, &events, run),
        .timer = timer_new(pool->loop, on_timer, run),
        .awaited_readies = 1,
    };
    buffer_append_bytes(&setup, buffer_bytes(&pool->setup));
    channel_send(run->channel, &setup);
    return 0;
}

static void free_if_done(Pool *pool)
{
    if (pool->events || pool->busy.count)
        return;
    loadout_free(&pool->loadout);
    buffer_free(&pool->setup);
    free(pool->program);
    free(pool);
}

void pool_retire(Pool *pool)
{
    pool->events = NULL;
    if (pool->spare)
        worker_free(pool->spare);
    for (Run *run; (run = list_pop(&pool->idle));)
        worker_free(run);
    free_if_done(pool);
}

Pool *pool_start(uv_loop_t *loop, const Config *config, const PoolEvents *events, void *owner,
                 Buffer *error)
{
    Pool *pool = memory_zeroed(1, sizeof *pool);

    *pool = (Pool){
        .loop = loop,
        .events = events,
        .owner = owner,
        .program = worker_program(),
        .confinement = {config->job_seconds, config->job_memory_mib, config->sandbox},
        .job_stack_mib = config->job_stack_mib,
        .most_idle = config->workers + config->templates - 1,
    };
    loadout_begin(&pool->loadout, pool->program, config, &pool->setup);

    int failure = start_spare(pool);
    if (failure) {
        buffer_printf(error, "cannot start %s: %s", pool->program, strerror(failure));
        pool_retire(pool);
        return NULL;
    }
    timer_start(pool->spare->timer, START_SECONDS * 1000);
    return pool;
}

const Loadout *pool_loadout(const Pool *pool)
{
    return &pool->loadout;
}

size_t pool_template_count(const Pool *pool)
{
    return pool->idle.count + pool->busy.count;
}

static Run *find_idle(const Pool *pool, const char *purpose)
{
    for (Link *link = pool->idle.last; link; link = link->previous) {
        Run *run = link->item;
        if (!run->has_ended && strcmp(run->purpose, purpose) == 0)
            return run;
    }
    return NULL;
}

static Run *warm_spare(Pool *pool, const Request *dialect, const char *purpose)
{
    Buffer order = {};

    if (pool->spare && pool->spare->has_ended) {
        worker_free(pool->spare);
        pool->spare = NULL;
    }
    if (!pool->spare && start_spare(pool))
        return NULL;

    Run *run = pool->spare;
    pool->spare = NULL;
    run->purpose = string_copy(purpose);
    run->awaited_readies++;
    loadout_encode_dialect(dialect, &order);
    channel_send(run->channel, &order);
    return run;
}

Run *pool_run(Pool *pool, const Request *dialect, const char *tenant, const RunEvents *events,
              void *owner)
{
    Buffer purpose = {};

    buffer_printf(&purpose, "%zu %s", strlen(tenant), tenant);
    loadout_name_dialect(dialect, &purpose);

    Run *run = find_idle(pool, purpose.data);
    if (!run)
        run = warm_spare(pool, dialect, purpose.data);
    buffer_free(&purpose);
    if (!run)
        return NULL;
    run->events = events;
    run->owner = owner;
    run->may_serve_again = false;
    list_append(&pool->busy, &run->link, run);
    spawned_renew(&run->process, &pool->confinement);
    start_clock(run);
    return run;
}

void run_send(Run *run, Buffer *frame)
{
    channel_send(run->channel, frame);
    /* Only now, so that the job does not wait behind it. */
    if (!run->pool->spare && run->pool->events)
        start_spare(run->pool);
}

void run_end(Run *run)
{
    Pool *pool = run->pool;

    if (run->may_serve_again && !run->has_ended && pool->events && ++run->jobs < MOST_JOBS) {
        run->events = NULL;
        run->awaited_readies = 1;
        timer_stop(run->timer);
        list_append(&pool->idle, &run->link, run);
    } else {
        worker_free(run);
    }
    if (pool->idle.count > pool->most_idle)
        worker_free(list_first(&pool->idle));
    free_if_done(pool);
}
