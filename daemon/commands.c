#include "daemon/commands.h"

#include <string.h>
#include <unistd.h>

#include "daemon/job.h"
#include "support/build_id.h"
#include "support/clock.h"

/* Frees `answer`. */
static void send_answer(Connection *connection, uint64_t id, cJSON *answer)
{
    char *text = cJSON_PrintUnformatted(answer);
    Result result = {0};

    result_set_output(&result, OUTPUT_OBJECT, bytes_of_string(text));
    connection_send_result(connection, id, &result);
    result_free(&result);
    cJSON_free(text);
    cJSON_Delete(answer);
}

static void send_failure(Connection *connection, uint64_t id, Status status, const char *message)
{
    Result result = {0};

    result_fail(&result, status, "%s", message);
    connection_send_result(connection, id, &result);
    result_free(&result);
}

static void add_number(cJSON *object, const char *name, uint64_t number)
{
    cJSON_AddNumberToObject(object, name, (double)number);
}

static void add_seconds_since(cJSON *object, const char *name, uint64_t start)
{
    uint64_t milliseconds = (clock_microseconds() - start) / 1000;

    cJSON_AddNumberToObject(object, name, (double)milliseconds / 1000);
}

static cJSON *describe_running(const Job *job)
{
    cJSON *entry = cJSON_CreateObject();

    json_put_string(entry, "path", job->request.path);
    add_number(entry, "user", job->connection->peer.user);
    add_number(entry, "client_pid", (uint64_t)job->connection->peer.process);
    add_seconds_since(entry, "seconds", job->run_start_time);
    return entry;
}

static void run_status(Connection *connection, uint64_t id)
{
    const Daemon *daemon = connection->daemon;
    cJSON *status = cJSON_CreateObject();

    add_number(status, "pid", (uint64_t)getpid());
    json_put_string(status, "version", build_version);
    json_put_string(status, "build", build_id);
    json_put_string(status, "socket", daemon->setup.socket_path);
    add_seconds_since(status, "uptime_seconds", daemon->start_time);
    add_number(status, "workers", daemon->config.workers);
    add_number(status, "templates", daemon->pool ? pool_template_count(daemon->pool) : 0);
    add_number(status, "connections", daemon->connections.count);
    cJSON_AddBoolToObject(status, "sandbox", daemon->config.sandbox);

    cJSON *jobs = cJSON_AddObjectToObject(status, "jobs");
    add_number(jobs, "compiled", daemon->counts.compiled);
    add_number(jobs, "reused", daemon->counts.reused);
    add_number(jobs, "remote", daemon->counts.remote);
    add_number(jobs, "failed", daemon->counts.failed);
    add_number(jobs, "waiting", daemon->job_count - daemon->running.count);

    cJSON *running = cJSON_AddArrayToObject(status, "running");
    LIST_FOR_EACH (link, &daemon->running)
        cJSON_AddItemToArray(running, describe_running(link->item));
    send_answer(connection, id, status);
}

static void run_passes(Connection *connection, uint64_t id)
{
    const cJSON *passes = connection->daemon->passes;
    cJSON *answer = cJSON_CreateObject();

    cJSON_AddItemToObject(answer, "passes", cJSON_Duplicate(passes, true));
    send_answer(connection, id, answer);
}

static void on_cache_measured(void *owner, const StoreAnswer *measured)
{
    Connection *connection = owner;
    const Config *config = &connection->daemon->config;
    cJSON *answer = cJSON_CreateObject();

    connection->cache_task = NULL;
    json_put_string(answer, "directory", config->cache_directory);
    cJSON_AddBoolToObject(answer, "enabled", connection->daemon->store != NULL);
    cJSON_AddBoolToObject(answer, "usable", measured->usage.usable);
    add_number(answer, "entries", measured->usage.entries);
    add_number(answer, "bytes", measured->usage.bytes);
    add_number(answer, "limit_bytes", (uint64_t)config->cache_size_mib << 20);
    send_answer(connection, connection->cache_command_id, answer);
}

static void measure_cache(Connection *connection, uint64_t id, bool clear_first)
{
    Store *store = connection->daemon->store;

    if (connection->cache_task) {
        send_failure(connection, id, STATUS_BAD_REQUEST, "a cache command is already under way");
        return;
    }
    connection->cache_command_id = id;
    if (store)
        connection->cache_task = store_measure(store, clear_first, on_cache_measured, connection);
    else
        on_cache_measured(connection, &(StoreAnswer){0});
}

static void run_cache_stats(Connection *connection, uint64_t id)
{
    measure_cache(connection, id, false);
}

static void run_cache_clear(Connection *connection, uint64_t id)
{
    measure_cache(connection, id, true);
}

/* The connection is closed last of all, so its end tells the client that the daemon is done. */
static void run_stop(Connection *connection, uint64_t id)
{
    cJSON *answer = cJSON_CreateObject();

    add_number(answer, "pid", (uint64_t)getpid());
    connection->awaits_exit = true;
    daemon_stop(connection->daemon);
    send_answer(connection, id, answer);
}

char *command_run(Connection *connection, const Frame *frame)
{
    static const struct {
        const char *name;
        void (*run)(Connection *connection, uint64_t id);
    } commands[] = {
        {"status", run_status},           {"passes", run_passes}, {"cache-stats", run_cache_stats},
        {"cache-clear", run_cache_clear}, {"stop", run_stop},
    };
    const char *name = json_string(frame->header, "name");
    uint64_t id = json_count(frame->header, "id");

    if (!name || !id)
        return string_copy("a command needs a \"name\" and an \"id\" above 0");
    if (connection->lane.held)
        return string_copy("commands were sent, but their answers not read");
    if (connection->daemon->is_stopping && strcmp(name, "stop") != 0)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(commands[i].name, name) == 0) {
            commands[i].run(connection, id);
            return NULL;
        }
    }
    send_failure(connection, id, STATUS_BAD_REQUEST, "unknown command");
    return NULL;
}
