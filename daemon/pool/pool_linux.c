#include "daemon/pool/internal.h"

#include <errno.h>
#include <unistd.h>

#include "support/locations.h"

static void fail(Pool *pool, const char *cause)
{
    if (pool->base)
        forker_close(pool->base);
    pool->base = NULL;
    timer_stop(pool->start_timer);
    if (pool->events)
        pool->events->failed(pool->owner, pool, cause);
}

static void take_description(Pool *pool, Bytes packet)
{
    Frame greeting = {};

    /* The base worker greets once; a second greeting counts as malformed. */
    if (!pool->loadout.description)
        frame_decode(packet, &greeting);
    char *problem = loadout_take(&pool->loadout, greeting.header);
    frame_free(&greeting);
    timer_stop(pool->start_timer);
    if (problem)
        fail(pool, problem);
    else if (pool->events)
        pool->events->ready(pool->owner, pool);
    free(problem);
}

static void on_base_event(void *owner, const Control *message, Bytes extra)
{
    if (!message)
        fail(owner, "the base worker died");
    else if (message->kind == CONTROL_READY)
        take_description(owner, extra);
}

static void on_start_timeout(void *owner)
{
    fail(owner, "the base worker did not finish loading its compilers");
}

static void on_base_exit(uv_process_t *process, int64_t status, int signal_number)
{
    uv_close((uv_handle_t *)process, handle_free_data);
}

static int spawn_base(uv_loop_t *loop, char *program, int control)
{
    char *arguments[] = {program, NULL};
    uv_stdio_container_t descriptors[] = {
        {UV_IGNORE, {}},
        {UV_IGNORE, {}},
        {UV_IGNORE, {}},
        [CONTROL_DESCRIPTOR] = {UV_INHERIT_FD, {.fd = control}},
    };
    /* In a session of its own, so that Ctrl-C at the daemon lets running jobs finish. */
    uv_process_options_t options = {
        .exit_cb = on_base_exit,
        .file = program,
        .args = arguments,
        .flags = UV_PROCESS_DETACHED,
        .stdio = descriptors,
        .stdio_count = COUNT_OF(descriptors),
    };
    uv_process_t *process = memory_zeroed(1, sizeof *process);
    int error = uv_spawn(loop, process, &options);

    process->data = process;
    if (error)
        uv_close((uv_handle_t *)process, handle_free_data);
    return error;
}

Pool *pool_start(uv_loop_t *loop, const Config *config, const PoolEvents *events, void *owner,
                 Buffer *error)
{
    Pool *pool = memory_zeroed(1, sizeof *pool);
    char *program = worker_program();
    Buffer setup = {};
    int control = -1;

    *pool = (Pool){
        .loop = loop,
        .events = events,
        .owner = owner,
        .job_seconds = config->job_seconds,

        .job_stack_mib = config->job_stack_mib,
        .most_templates = config->templates,
        .start_timer = timer_new(loop, on_start_timeout, pool),
    };
    loadout_begin(&pool->loadout, program, config, &setup);
    timer_start(pool->start_timer, START_SECONDS * 1000);
    pool->base = forker_open(loop, buffer_bytes(&setup), on_base_event, pool, &control);

    int failure = pool->base ? spawn_base(loop, program, control) : -errno;
    if (pool->base)
        close(control);
    if (failure) {
        buffer_printf(error, "cannot start %s: %s", program, uv_strerror(failure));
        pool_retire(pool);
        pool = NULL;
    }
    buffer_free(&setup);
    free(program);
    return pool;
}

void pool_free_if_done(Pool *pool)
{
    if (pool->events || pool->templates.count)
        return;
    if (pool->base)
        forker_close(pool->base);
    timer_free(pool->start_timer);
    loadout_free(&pool->loadout);
    free(pool);
}

void pool_retire(Pool *pool)
{
    pool->most_templates = 0;
    for (Link *link = pool->templates.first, *next; link; link = next) {
        next = link->next;
        template_tidy(link->item);
    }
    pool->events = NULL;
    pool_free_if_done(pool);
}

const Loadout *pool_loadout(const Pool *pool)
{
    return &pool->loadout;
}

size_t pool_template_count(const Pool *pool)
{
    return pool->templates.count;
}
