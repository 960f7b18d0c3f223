#include "daemon/daemon.h"

#include <malloc.h>
#include <stdio.h>

#include "daemon/connection.h"
#include "daemon/job.h"
#include "daemon/log.h"
#include "support/build_id.h"
#include "support/clock.h"
#include "support/file.h"

enum {
    BACK_OFF_MILLISECONDS = 50,
    MOST_FAILED_STARTS = 6
};

static void start_pool(Daemon *daemon);

static void shut_down(Daemon *daemon)
{
    daemon->has_stopped = true;
    if (daemon->store)
        store_close(daemon->store);
    if (daemon->pool)
        pool_retire(daemon->pool);
    if (daemon->next_pool)
        pool_retire(daemon->next_pool);
    daemon->pool = daemon->next_pool = NULL;
    daemon->store = NULL;
    while (daemon->connections.count)
        connection_close(list_first(&daemon->connections));
    timer_free(daemon->idle_timer);
    timer_free(daemon->retry_timer);
    uv_close((uv_handle_t *)&daemon->pump, NULL);
    for (size_t i = 0; i < COUNT_OF(daemon->stop_signals); i++)
        uv_close((uv_handle_t *)&daemon->stop_signals[i], NULL);
}

static void dispatch(Daemon *daemon)
{
    for (Job *job; daemon->pool && !daemon->is_backing_off &&
                   daemon->scheduler.claim.running < daemon->config.workers &&
                   (job = scheduler_next(&daemon->scheduler));)
        job_run(job);
}

static void on_pump(uv_idle_t *pump)
{
    Daemon *daemon = pump->data;

    uv_idle_stop(pump);
    dispatch(daemon);
    for (size_t turns = daemon->woken.count; turns && daemon->woken.count; turns--)
        job_continue(list_pop(&daemon->woken));
    for (size_t turns = daemon->admitting.count; daemon->pool && turns && daemon->admitting.count;
         turns--)
        connection_admit_jobs(list_pop(&daemon->admitting));
    dispatch(daemon);

    if (daemon->is_stopping && connections_wind_down(daemon))
        shut_down(daemon);
    else if (daemon->setup.is_detached && !daemon->connections.count)
        timer_start(daemon->idle_timer, 1000 * (uint64_t)daemon->config.idle_seconds);
}

void daemon_wake(Daemon *daemon)
{
    if (!daemon->has_stopped)
        uv_idle_start(&daemon->pump, on_pump);
}

void daemon_back_off(Daemon *daemon)
{
    daemon->is_backing_off = true;
    timer_start(daemon->retry_timer, (uint64_t)BACK_OFF_MILLISECONDS << daemon->failed_starts);
}

static void on_retry(void *owner)
{
    Daemon *daemon = owner;

    daemon->is_backing_off = false;
    if (!daemon->pool && !daemon->next_pool)
        start_pool(daemon);
    daemon_wake(daemon);
}

void daemon_stop(Daemon *daemon)
{
    if (daemon->is_stopping)
        return;
    daemon->is_stopping = true;
    listener_close(daemon->listener);
    daemon->listener = NULL;
    daemon_wake(daemon);
}

static void on_stop_signal(uv_signal_t *handle, int signal_number)
{
    (void)signal_number;
    daemon_stop(handle->data);
}

static void on_idle(void *owner)
{
    Daemon *daemon = owner;

    if (!daemon->connections.count)
        daemon_stop(daemon);
}

static void on_client(void *owner, int descriptor)
{
    connection_open(owner, descriptor);
}

static void on_pool_ready(void *owner, Pool *pool)
{
    Daemon *daemon = owner;

    daemon->pool = pool;
    daemon->next_pool = NULL;
    daemon->failed_starts = 0;
    cJSON_Delete(daemon->passes);
    daemon->passes =
        cJSON_Duplicate(cJSON_GetObjectItemCaseSensitive(pool_description(pool), "passes"), true);
    if (!daemon->has_served && !daemon->is_stopping) {
        daemon->has_served = true;
        listener_start(daemon->listener, on_client, daemon);
        daemon->setup.on_ready(daemon->setup.socket_path);
        log_event("info", "ready", "socket", daemon->setup.socket_path, "build", build_id, NULL);
    }
    daemon_wake(daemon);
}

static void note_failed_pool(Daemon *daemon, const char *cause)
{
    if (daemon->has_served)
        log_event("error", "worker-failed", "cause", cause, NULL);
    else
        fprintf(stderr, "shadercd: error: %s\n", cause);
    /* Its clients then start a new daemon, which tells them what is wrong. */
    if (!daemon->has_served || ++daemon->failed_starts > MOST_FAILED_STARTS ||
        daemon_is_stale(daemon)) {
        daemon->exit_code = EXIT_NO_DAEMON;
        daemon_stop(daemon);
    } else {
        daemon_back_off(daemon);
    }
}

static void on_pool_failed(void *owner, Pool *pool, const char *cause)
{
    Daemon *daemon = owner;

    daemon->pool = daemon->next_pool = NULL;
    note_failed_pool(daemon, cause);
    pool_retire(pool);
}

static void start_pool(Daemon *daemon)
{
    static const PoolEvents events = {on_pool_ready, on_pool_failed};
    Buffer error = {0};

    if (daemon->is_stopping)
        return;
    daemon->next_pool = pool_start(&daemon->loop, &daemon->config, &events, daemon, &error);
    if (!daemon->next_pool)
        note_failed_pool(daemon, buffer_string(&error));
    buffer_free(&error);
}

bool daemon_is_stale(const Daemon *daemon)
{
    const char *config_path = daemon->setup.config_path;

    return daemon->setup.is_detached &&
           ((config_path && file_stamp(config_path) != daemon->config_stamp) ||
            (daemon->pool && pool_is_stale(daemon->pool)));
}

const char *daemon_compiler_identity(const Daemon *daemon)
{
    return daemon->pool ? json_string(pool_description(daemon->pool), "identity") : NULL;
}

static void begin_serving(Daemon *daemon)
{
    static const int stop_signals[] = {SIGTERM, SIGINT};
    const Config *config = &daemon->config;

    uv_idle_init(&daemon->loop, &daemon->pump);
    daemon->pump.data = daemon;
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        uv_signal_init(&daemon->loop, &daemon->stop_signals[i]);
        daemon->stop_signals[i].data = daemon;
        uv_signal_start(&daemon->stop_signals[i], on_stop_signal, stop_signals[i]);
    }
    daemon->idle_timer = timer_new(&daemon->loop, on_idle, daemon);
    daemon->retry_timer = timer_new(&daemon->loop, on_retry, daemon);
    daemon->share.scheduler = &daemon->scheduler;
    start_pool(daemon);
    if (config->cache_enabled && config->cache_directory)
        daemon->store = store_open(&daemon->loop, config->cache_directory,
                                   (uint64_t)config->cache_size_mib << 20);
}

int daemon_run(const DaemonSetup *setup, Config *config)
{
    Daemon daemon = {
        .setup = *setup,
        .config = *config,
        .config_stamp = setup->config_path ? file_stamp(setup->config_path) : 0,
        .start_time = clock_microseconds(),
    };
    Buffer error = {0};
    bool is_taken = false;

    /* With one arena, malloc_trim reaches what the store's thread allocated too. */
    mallopt(M_ARENA_MAX, 1);
    uv_loop_init(&daemon.loop);
    daemon.listener = listener_open(&daemon.loop, setup->socket_path, &is_taken, &error);
    if (daemon.listener) {
        begin_serving(&daemon);
        uv_run(&daemon.loop, UV_RUN_DEFAULT);
    } else if (!is_taken || !setup->is_detached) {
        fprintf(stderr, "shadercd: error: %s\n", buffer_string(&error));
        daemon.exit_code = EXIT_NO_DAEMON;
    }
    uv_loop_close(&daemon.loop);
    contents_flush(&daemon.contents);
    table_free(&daemon.flights, NULL);
    cJSON_Delete(daemon.passes);
    config_free(&daemon.config);
    buffer_free(&error);
    return daemon.exit_code;
}
