#include "daemon/pool/internal.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "support/build_id.h"
#include "support/file.h"
#include "support/locations.h"

enum {
    START_SECONDS = 50
};

static void watch(Pool *pool, const char *path, size_t toolchain)
{
    pool->watched = memory_extend(pool->watched, pool->watched_count, sizeof *pool->watched);
    pool->watched[pool->watched_count++] =
        (Watched){string_copy(path), file_stamp(path), toolchain};
}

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
    const cJSON *toolchain;
    size_t index = 0;

    if (pool->description.header || frame_decode(packet, &pool->description)) {
        fail(pool, "the worker's greeting is malformed");
        return;
    }
    const cJSON *header = pool->description.header;
    const char *build = json_string(header, "build");
    const char *sandbox_error = json_string(header, "sandbox_error");
    if (!build || strcmp(build, build_id) != 0) {
        fail(pool, "shadercd-worker is from another build than shadercd");
        return;
    }
    if (sandbox_error) {
        char *cause = string_format("cannot set up the sandbox (seccomp or Landlock: %s); to run "
                                    "jobs without it, set 'sandbox: false' in the config",
                                    sandbox_error);
        fail(pool, cause);
        free(cause);
        return;
    }
    cJSON_ArrayForEach (toolchain, cJSON_GetObjectItemCaseSensitive(header, "toolchains")) {
        StringList paths = {};
        json_strings(toolchain, "watched", &paths);
        for (size_t i = 0; i < paths.count; i++)
            watch(pool, paths.items[i], index);
        string_list_free(&paths);
        index++;
    }
    timer_stop(pool->start_timer);
    if (pool->events)
        pool->events->ready(pool->owner, pool);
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

static void encode_setup(const Config *config, Buffer *frame)
{
    cJSON *header = header_new("setup");
    cJSON *toolchains = cJSON_AddArrayToObject(header, "toolchains");

    json_put_count(header, "memory_mib", config->job_memory_mib);
    json_put_count(header, "stack_mib", config->job_stack_mib);
    json_put_flag(header, "sandbox", config->sandbox);
    for (size_t i = 0; i < config->toolchain_count; i++) {
        cJSON *entry = cJSON_CreateObject();
        json_put_string(entry, "kind", config->toolchains[i].kind);
        json_put_string(entry, "name", config->toolchains[i].name);
        json_put_string(entry, "path", config->toolchains[i].path);
        cJSON_AddItemToArray(toolchains, entry);
    }
    frame_encode(frame, header, NULL, 0);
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
    watch(pool, program, SIZE_MAX);
    for (size_t i = 0; i < config->toolchain_count; i++)
        if (config->toolchains[i].path)
            watch(pool, config->toolchains[i].path, i);
    encode_setup(config, &setup);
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
    frame_free(&pool->description);
    for (size_t i = 0; i < pool->watched_count; i++)
        free(pool->watched[i].path);
    free(pool->watched);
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

const cJSON *pool_description(const Pool *pool)
{
    return pool->description.header;
}

size_t pool_template_count(const Pool *pool)
{
    return pool->templates.count;
}

bool pool_is_stale(const Pool *pool)
{
    for (size_t i = 0; i < pool->watched_count; i++)
        if (file_stamp(pool->watched[i].path) != pool->watched[i].stamp)
            return true;
    return false;
}

bool pool_has_toolchain(const Pool *pool, size_t index, uint64_t stamp)
{
    for (size_t i = 0; stamp && i < pool->watched_count; i++)
        if (pool->watched[i].toolchain == index && pool->watched[i].stamp == stamp)
            return true;
    return false;
}
