#include "daemon/messages.h"

#include <string.h>

#include "daemon/commands.h"
#include "daemon/job.h"
#include "daemon/workers.h"
#include "support/build_id.h"

static void note_wanted_compilers(Connection *connection, const cJSON *hello)
{
    const cJSON *wanted = cJSON_GetObjectItemCaseSensitive(hello, "compilers");

    for (size_t i = 0; i < COUNT_OF(connection->wanted); i++) {
        const ToolchainConfig *ours = &connection->daemon->config.toolchains[i];
        const cJSON *entry = cJSON_GetObjectItemCaseSensitive(wanted, ours->kind);
        /* The Vulkan SDK's shaderc counts only where neither side names one. */
        if (!entry && !ours->path && i == DEFAULT_SHADERC)
            entry = cJSON_GetObjectItemCaseSensitive(wanted, "vulkan_sdk");
        const char *path = json_string(entry, "path"), *stamp = json_string(entry, "stamp");
        if (path && strlen(path) <= LIMIT_PATH_BYTES)
            connection->wanted[i] =
                (WantedCompiler){string_copy(path), stamp ? strtoull(stamp, NULL, 16) : 0};
    }
}

static char *on_hello(Connection *connection, const Frame *frame)
{
    Daemon *daemon = connection->daemon;
    const char *their_build = json_string(frame->header, "build");
    bool is_other_build = their_build && strcmp(their_build, build_id) != 0;

    if (connection->has_greeted)
        return string_copy("a second hello");
    if (json_count(frame->header, "version") != PROTOCOL_VERSION)
        return string_format("this daemon speaks protocol version %d", PROTOCOL_VERSION);
    bool may_be_replaced =
        daemon->setup.is_detached && connection->is_admin && json_flag(frame->header, "replace");
    /* A shared daemon is its operator's to upgrade, and its tenants need only speak its protocol.
     */
    is_other_build &= connection->is_admin;
    if (is_other_build && !may_be_replaced)
        return string_format("the daemon is build %s and the client is build %.32s; restart the "
                             "daemon from the client's install",
                             build_id, their_build);
    connection->has_greeted = true;
    if (is_other_build || workers_are_stale(daemon)) {
        daemon_stop(daemon);
        return NULL;
    }
    note_wanted_compilers(connection, frame->header);

    cJSON *header = header_new("hello");
    json_put_count(header, "version", PROTOCOL_VERSION);
    json_put_string(header, "build", build_id);
    channel_send_header(connection->channel, header);
    return NULL;
}

static Scope *scope_for(Connection *connection, uint64_t id)
{
    Scope *scope = id ? table_get(&connection->scopes, TABLE_KEY(id)) : NULL;

    if (scope)
        return scope_retain(scope);
    scope = scope_new(id, &connection->held_bytes);
    if (id)
        table_put(&connection->scopes, TABLE_KEY(id), scope_retain(scope));
    return scope;
}

static void settle_with_bytes(Connection *connection, File *file, Bytes bytes)
{
    if (bytes.size > LIMIT_FILE_BYTES)
        file_settle(file, FILE_TOO_LARGE, NULL, NULL);
    else
        file_settle(file, FILE_FOUND,
                    content_intern(&connection->daemon->contents, connection->group, bytes), NULL);
}

static char *on_job(Connection *connection, const Frame *frame)
{
    uint64_t id = json_count(frame->header, "id"), scope_id = json_count(frame->header, "scope");
    Request request;

    if (!id || table_get(&connection->jobs_by_id, TABLE_KEY(id)))
        return string_copy("a job needs an \"id\" above 0 that is not in use");
    if (connection->jobs.count >= LIMIT_JOBS_IN_FLIGHT)
        return string_format("more than the limit of %d jobs in flight", LIMIT_JOBS_IN_FLIGHT);
    if (connection->scopes.count > LIMIT_SCOPES)
        return string_format("more than the limit of %d open scopes", LIMIT_SCOPES);
    if (frame->blob_count > (scope_id ? 0u : 1u))
        return string_copy("a job carries at most one blob, its source, and none in a scope");
    if (connection->daemon->is_stopping)
        return NULL;

    char *problem = request_from_json(frame->header, &request);
    if (problem) {
        connection_send_result(connection, id,
                               &(Result){.status = STATUS_BAD_REQUEST, .message = problem});
        free(problem);
        request_free(&request);
        return NULL;
    }
    Job *job = job_submit(connection, id, &request, scope_for(connection, scope_id));
    if (frame->blob_count)
        settle_with_bytes(connection, job->files[0], frame->blobs[0]);
    return NULL;
}

static char *on_file(Connection *connection, const Frame *frame)
{
    uint64_t id = json_count(frame->header, "id"), scope_id = json_count(frame->header, "scope");
    const char *path = json_string(frame->header, "path");
    const char *error = json_string(frame->header, "error");
    const Job *job = table_get(&connection->jobs_by_id, TABLE_KEY(id));
    Scope *scope = scope_id ? table_get(&connection->scopes, TABLE_KEY(scope_id))
                   : job    ? job->scope
                            : NULL;

    if (!path || frame->blob_count != (error ? 0u : 1u))
        return string_copy("a file needs its \"path\", and either one blob or an \"error\"");
    connection->open_questions -= connection->open_questions > 0;
    connection_update_hold(connection);
    /* An answer may come after its job was cancelled. */
    File *file = scope ? scope_find(scope, path) : NULL;
    if (!file || file->state != FILE_ASKED)
        return NULL;
    if (error)
        file_settle(file,
                    strcmp(error, "missing") == 0     ? FILE_MISSING
                    : strcmp(error, "too-large") == 0 ? FILE_TOO_LARGE
                                                      : FILE_FAILED,
                    NULL, json_string(frame->header, "message"));
    else
        settle_with_bytes(connection, file, frame->blobs[0]);
    while (file->waiters.count)
        job_wake(list_first(&file->waiters));
    return NULL;
}

static char *on_cancel(Connection *connection, const Frame *frame)
{
    uint64_t id = json_count(frame->header, "id");
    Job *job = table_get(&connection->jobs_by_id, TABLE_KEY(id));

    if (job) {
        job_cancel(job);
        connection_send_result(connection, id, &(Result){.status = STATUS_CANCELLED});
    }
    return NULL;
}

static char *on_release(Connection *connection, const Frame *frame)
{
    uint64_t id = json_count(frame->header, "scope");
    Scope *scope = table_get(&connection->scopes, TABLE_KEY(id));

    LIST_FOR_EACH (link, &connection->jobs)
        if (((Job *)link->item)->scope == scope)
            return string_copy("a scope was released while a job still uses it");
    if (scope)
        scope_release(table_remove(&connection->scopes, TABLE_KEY(id)));
    return NULL;
}

static char *on_ping(Connection *connection, const Frame *frame)
{
    if (!channel_unsent_bytes(connection->channel))
        channel_send_header(connection->channel, header_new("pong"));
    return NULL;
}

char *message_handle(Connection *connection, const Frame *frame)
{
    static const struct {
        const char *type;
        char *(*handle)(Connection *connection, const Frame *frame);
    } handlers[] = {
        {"job", on_job},       {"file", on_file},       {"hello", on_hello},
        {"cancel", on_cancel}, {"release", on_release}, {"command", command_run},
        {"ping", on_ping},
    };

    if (!connection->has_greeted && strcmp(frame->type, "hello") != 0)
        return string_copy("the first message must be a hello");
    for (size_t i = 0; i < COUNT_OF(handlers); i++)
        if (strcmp(handlers[i].type, frame->type) == 0)
            return handlers[i].handle(connection, frame);
    return string_format("unknown message type '%.40s'", frame->type);
}
