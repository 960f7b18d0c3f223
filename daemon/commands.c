#include "daemon/commands.h"

#include <string.h>
#include <unistd.h>

#include "daemon/endpoints.h"
#include "daemon/job.h"
#include "daemon/workers.h"
#include "support/build_id.h"
#include "support/clock.h"
#include "support/utf8.h"

/* Frees `answer`. */
static void send_answer(Connection *connection, uint64_t id, cJSON *answer)
{
    char *text = cJSON_PrintUnformatted(answer);
    Result result = {};

    result_set_output(&result, OUTPUT_OBJECT, bytes_of_string(text));
    connection_send_result(connection, id, &result);
    result_free(&result);
    cJSON_free(text);
    cJSON_Delete(answer);
}

static void send_failure(Connection *connection, uint64_t id, Status status, const char *message)
{
    Result result = {};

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

static void add_described(cJSON *object, const Daemon *daemon, const char *name)
{
    cJSON_AddItemToObject(
        object, name,
        cJSON_Duplicate(cJSON_GetObjectItemCaseSensitive(daemon->description, name), true));
}

static cJSON *describe_running(const Job *job)
{
    cJSON *entry = cJSON_CreateObject();

    Buffer path = {};

    utf8_append_valid(&path, bytes_of_string(job->request.path));
    cJSON_AddStringToObject(entry, "path", buffer_string(&path));
    buffer_free(&path);
    json_put_string(entry, "tenant", job->connection->tenant->name);
    (SYSTEM_IS_WINDOWS ? cJSON_AddStringToObject
                       : cJSON_AddRawToObject)(entry, "user", job->connection->peer.user.id);
    add_number(entry, "client_pid", job->connection->peer.process);
    add_seconds_since(entry, "seconds", job->run_start_time);
    return entry;
}

/* A tenant sees only what is its own. */
static void run_status(Connection *connection, uint64_t id)
{
    const Daemon *daemon = connection->daemon;
    const Tenant *tenant = connection->tenant;
    const JobCounts *counts = connection->is_admin ? &daemon->counts : &tenant->counts;
    const Usage *usage = connection->is_admin ? &daemon->usage : &tenant->usage;
    cJSON *status = cJSON_CreateObject();

    add_number(status, "pid", (uint64_t)getpid());
    json_put_string(status, "version", build_version);
    json_put_string(status, "build", build_id);
    json_put_string(status, "socket", connection->socket_path);
    json_put_string(status, "tenant", tenant->name);
    add_seconds_since(status, "uptime_seconds", daemon->start_time);
    add_number(status, "workers", daemon->config.workers);
    add_number(status, "templates", daemon->pool ? pool_template_count(daemon->pool) : 0);
    add_number(status, "connections", usage->connections);
    add_number(status, "buffered_bytes", usage->bytes);
    cJSON_AddBoolToObject(status, "sandbox", daemon->config.sandbox);

    add_number(status, "landlock", json_count(daemon->description, "landlock"));
    add_described(status, daemon, "toolchains");

    cJSON *jobs = cJSON_AddObjectToObject(status, "jobs");
    cJSON *running = cJSON_AddArrayToObject(status, "running");
    LIST_FOR_EACH (link, &daemon->running) {
        const Job *job = link->item;
        if (connection->is_admin || job->connection->tenant == tenant)
            cJSON_AddItemToArray(running, describe_running(job));
    }
    add_number(jobs, "compiled", counts->compiled);
    add_number(jobs, "reused", counts->reused);
    add_number(jobs, "remote", counts->remote);
    if (daemon->remote)
        add_number(jobs, "remote_hits", counts->remote_hits);
    add_number(jobs, "failed", counts->failed);
    add_number(jobs, "waiting", usage->jobs - (size_t)cJSON_GetArraySize(running));
    if (connection->is_admin) {
        endpoints_describe(daemon, status);
        remote_describe(daemon->remote, status);
    }
    send_answer(connection, id, status);
}

static void run_passes(Connection *connection, uint64_t id)
{

    cJSON *answer = cJSON_CreateObject();

    add_described(answer, connection->daemon, "passes");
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
    send_answer(connection, connection->command_id, answer);
}

static void measure_cache(Connection *connection, uint64_t id, bool clear_first)
{
    Store *store = connection->daemon->store;

    connection->command_id = id;
    if (store)
        connection->cache_task = store_measure(store, clear_first, on_cache_measured, connection);
    else
        on_cache_measured(connection, &(StoreAnswer){});
}

static void run_cache_stats(Connection *connection, uint64_t id)
{
    measure_cache(connection, id, false);
}

static void run_cache_clear(Connection *connection, uint64_t id)
{
    measure_cache(connection, id, true);
}

static void run_reload(Connection *connection, uint64_t id)
{
    connection->command_id = id;
    list_append(&connection->daemon->reload_askers, &connection->awaiting_reload, connection);
    workers_reload(connection->daemon);
}

void commands_answer_reload(Daemon *daemon, const char *problem)
{
    for (Connection *connection; (connection = list_pop(&daemon->reload_askers));) {
        if (problem)
            send_failure(connection, connection->command_id, STATUS_BAD_REQUEST, problem);
        else
            send_answer(connection, connection->command_id, cJSON_CreateObject());
    }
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
        bool is_for_admin;
    } commands[] = {
        {"status", run_status, false},
        {"passes", run_passes, false},
        {"cache-stats", run_cache_stats, false},
        {"cache-clear", run_cache_clear, true},
        {"reload", run_reload, true},
        {"stop", run_stop, true},
    };
    const char *name = json_string(frame->header, "name");
    uint64_t id = json_count(frame->header, "id");

    if (!name || !id)
        return string_copy("a command needs a \"name\" and an \"id\" above 0");
    if (connection->cache_task || connection->awaiting_reload.list)
        return string_copy("a command was sent before the one before it was answered");
    if (channel_unsent_bytes(connection->channel) > (size_t)LIMIT_FRAME_MIB << 20)
        return string_copy("commands were sent, but their answers not read");
    if (connection->daemon->is_stopping && strcmp(name, "stop") != 0)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(commands[i].name, name) != 0)
            continue;
        if (commands[i].is_for_admin && !connection->is_admin)
            send_failure(connection, id, STATUS_BAD_REQUEST,
                         "this command is accepted only on the admin socket");
        else
            commands[i].run(connection, id);
        return NULL;
    }
    send_failure(connection, id, STATUS_BAD_REQUEST, "unknown command");
    return NULL;
}
