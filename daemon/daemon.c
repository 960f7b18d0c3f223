#include "daemon/daemon.h"

#include <stdio.h>

#include "daemon/endpoints.h"
#include "daemon/job.h"
#include "daemon/pressure.h"
#include "daemon/systemd.h"
#include "daemon/workers.h"
#include "support/clock.h"
#include "support/file.h"

enum {
    BACK_OFF_MILLISECONDS = 50
};

static const int handled_signals[] = {SIGTERM, SIGINT, SIGHUP};

static void shut_down(Daemon *daemon)
{
    daemon->has_stopped = true;
    remote_stop(daemon->remote);
    daemon->remote = NULL;
    if (daemon->store)
        store_close(daemon->store);
    daemon->store = NULL;
    workers_retire(daemon);
    while (daemon->connections.count)
        connection_close(list_first(&daemon->connections));
    timer_free(daemon->idle_timer);
    timer_free(daemon->retry_timer);
    timer_free(daemon->patrol_timer);
    uv_close((uv_handle_t *)&daemon->pump, NULL);
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++)
        uv_close((uv_handle_t *)&daemon->signals[i], NULL);
}

static void on_pump(uv_idle_t *pump)
{
    Daemon *daemon = pump->data;

    uv_idle_stop(pump);
    jobs_dispatch(daemon);
    for (size_t turns = daemon->woken.count; turns && daemon->woken.count; turns--)
        job_continue(list_pop(&daemon->woken));
    for (size_t turns = daemon->admitting.count; daemon->pool && turns && daemon->admitting.count;
         turns--)
        connection_admit_jobs(list_pop(&daemon->admitting));
    jobs_dispatch(daemon);
    remote_pump(daemon->remote);
    pressure_relieve(daemon);

    if (daemon->is_stopping && connections_wind_down(daemon) && remote_wind_down(daemon->remote))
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
    workers_ensure(daemon);
    daemon_wake(daemon);
}

void daemon_stop(Daemon *daemon)
{
    if (daemon->is_stopping)
        return;
    daemon->is_stopping = true;
    systemd_notify("STOPPING=1");
    endpoints_close_all(daemon);
    if (daemon->scrape_server)
        scrape_close(daemon->scrape_server);
    daemon_wake(daemon);
}

static void on_signal(uv_signal_t *handle, int signal_number)
{
    (signal_number == SIGHUP ? workers_reload : daemon_stop)(handle->data);
}

static void on_idle(void *owner)
{
    Daemon *daemon = owner;

    if (!daemon->connections.count)
        daemon_stop(daemon);
}

static void render_metrics(void *owner, Buffer *text)
{
    const Daemon *daemon = owner;
    Gauges gauges = {
        .waiting = daemon->usage.jobs - daemon->running.count,
        .running = daemon->running.count,
        .connections = daemon->connections.count,
        .buffered_bytes = daemon->usage.bytes,
        .templates = daemon->pool ? pool_template_count(daemon->pool) : 0,
        .workers = daemon->config.workers,
        .jobs = daemon->counts,
        .redis = remote_figures(daemon->remote),
    };

    metrics_render(&daemon->metrics, &gauges, text);
}

static void open_handles(Daemon *daemon)
{
    uv_loop_init(&daemon->loop);
    uv_idle_init(&daemon->loop, &daemon->pump);
    daemon->pump.data = daemon;
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++) {
        uv_signal_init(&daemon->loop, &daemon->signals[i]);
        daemon->signals[i].data = daemon;
        uv_signal_start(&daemon->signals[i], on_signal, handled_signals[i]);
    }
    daemon->idle_timer = timer_new(&daemon->loop, on_idle, daemon);
    daemon->retry_timer = timer_new(&daemon->loop, on_retry, daemon);
    daemon->patrol_timer = timer_new(&daemon->loop, pressure_patrol, daemon);
}

static bool listen_everywhere(Daemon *daemon, bool *is_taken, Buffer *error)
{
    const Config *config = &daemon->config;

    if (!endpoints_open_own(daemon, is_taken, error) ||
        !endpoints_open_tenants(daemon, config, error))
        return false;
    if (config->metrics_port)
        daemon->scrape_server = scrape_open(&daemon->loop, config->metrics_address,
                                            config->metrics_port, render_metrics, daemon, error);
    return !config->metrics_port || daemon->scrape_server;
}

static void begin(Daemon *daemon)
{
    const Config *config = &daemon->config;
    Buffer error = {};
    bool is_taken = false;

    if (listen_everywhere(daemon, &is_taken, &error)) {
        daemon->remote = daemon->setup.remote;
        workers_ensure(daemon);
        remote_start(daemon->remote, daemon);
        if (config->cache_enabled && config->cache_directory)
            daemon->store = store_open(&daemon->loop, config->cache_directory,
                                       (uint64_t)config->cache_size_mib << 20);
    } else {
        /* A client is as well served by the daemon that won the race. */
        if (!is_taken || !daemon->setup.is_detached) {
            fprintf(stderr, "shadercd: error: %s\n", buffer_string(&error));
            daemon->exit_code = EXIT_NO_DAEMON;
        }
        daemon_stop(daemon);
    }
    buffer_free(&error);
}

int daemon_run(const DaemonSetup *setup, Config *config)
{
    Daemon daemon = {
        .setup = *setup,
        .config = *config,
        .config_stamp = setup->config_path ? file_stamp(setup->config_path) : 0,
        .start_time = clock_microseconds(),
    };

    open_handles(&daemon);
    begin(&daemon);
    uv_run(&daemon.loop, UV_RUN_DEFAULT);

    uv_loop_close(&daemon.loop);
    contents_flush(&daemon.contents);
    table_free(&daemon.flights, NULL);
    tenants_free(&daemon.tenants);
    cJSON_Delete(daemon.description);
    config_free(&daemon.config);
    return daemon.exit_code;
}
