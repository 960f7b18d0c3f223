#include "client/client.h"

#include <string.h>

#include "support/locations.h"

scd_client *scd_client_new(const char *socket_path)
{
    scd_client *client = memory_zeroed(1, sizeof *client);
    const char *no_cache = environment_value("SHADERCD_NO_CACHE");

    client->socket_path =
        string_copy(socket_path ? socket_path : environment_value("SHADERCD_SOCKET"));
    client->may_start = true;
    client->no_cache = no_cache && strcmp(no_cache, "0") != 0;
    return client;
}

void scd_client_set_daemon(scd_client *client, const char *program)
{
    string_replace(&client->program, program);
    client->may_start = program != NULL;
}

static void release_scope(scd_client *client, ClientScope *scope)
{
    if (!scope || --scope->references)
        return;
    cJSON *header = header_new("release");
    json_put_count(header, "scope", scope->id);
    session_post(client, header);
    free(scope);
}

void scd_scope_close(scd_client *client)
{
    release_scope(client, client->scope);
    client->scope = NULL;
}

void scd_scope_open(scd_client *client)
{
    scd_scope_close(client);
    client->scope = memory_zeroed(1, sizeof *client->scope);
    *client->scope = (ClientScope){.id = ++client->last_id, .references = 1};
}

void call_finish(scd_client *client, Call *call, scd_result *result)
{
    Result *fields = &result->fields;

    if (fields->status == STATUS_CANCELLED && !fields->message)
        fields->message = string_copy("cancelled");
    if (fields->message && call->request)
        result_fail(fields, fields->status, "%s: error: %s", call->request->fields.path,
                    fields->message);
    result->id = call->id;
    result->tag = call->tag;
    list_append(&client->results, &result->link, result);

    table_remove(&client->calls_by_id, TABLE_KEY(call->id));
    list_remove(&call->link);
    release_scope(client, call->scope);
    scd_request_free(call->request);
    free(call->command);
    buffer_free(&call->source);
    free(call);
}

void call_fail(scd_client *client, Call *call, Status status, const char *format, ...)
{
    scd_result *result = memory_zeroed(1, sizeof *result);
    va_list arguments;

    va_start(arguments, format);
    result->fields = (Result){.status = status, .message = string_vformat(format, arguments)};
    va_end(arguments);
    call_finish(client, call, result);
}

static Call *add_call(scd_client *client, void *tag)
{
    Call *call = memory_zeroed(1, sizeof *call);

    call->id = ++client->last_id;
    call->tag = tag;
    table_put(&client->calls_by_id, TABLE_KEY(call->id), call);
    list_append(&client->unsent, &call->link, call);
    return call;
}

uint64_t scd_submit(scd_client *client, const scd_request *request, void *tag)
{
    Call *call = add_call(client, tag);
    uint64_t id = call->id;

    call->request = request_clone(request);
    call->request->fields.no_cache |= client->no_cache;
    /* Files from memory are the request's own, so it cannot share a snapshot. */
    if (client->scope && !request->has_source && !request->file_count) {
        call->scope = client->scope;
        call->scope->references++;
    }
    if (request->problem)
        call_fail(client, call, STATUS_BAD_REQUEST, "%s", request->problem);
    return id;
}

void scd_cancel(scd_client *client, uint64_t id)
{
    Call *call = table_get(&client->calls_by_id, TABLE_KEY(id));

    if (!call)
        return;
    /* The daemon's own answer comes later, for an id that is no longer known, and is dropped. */
    if (call->link.list == &client->sent) {
        cJSON *header = header_new("cancel");
        json_put_count(header, "id", id);
        session_post(client, header);
    }
    call_fail(client, call, STATUS_CANCELLED, "cancelled");
}

scd_result *scd_next_result(scd_client *client)
{
    if (!client->results.count)
        session_work(client);
    return list_pop(&client->results);
}

int scd_client_descriptor(const scd_client *client)
{
    return stream_waitable(client->stream, client->output.size > 0);
}

short scd_client_events(const scd_client *client)
{
    return stream_events(client->output.size > 0);
}

scd_result *scd_wait_result(scd_client *client)
{
    scd_result *result;

    while (!(result = scd_next_result(client)) && client->calls_by_id.count)
        session_wait(client);
    return result;
}

static scd_result *wait_for_call(scd_client *client, uint64_t id)
{
    for (session_work(client); table_get(&client->calls_by_id, TABLE_KEY(id)); session_work(client))
        session_wait(client);

    Link *link = client->results.last;
    while (((scd_result *)link->item)->id != id)
        link = link->previous;
    scd_result *result = link->item;
    list_remove(link);
    return result;
}

scd_result *scd_compile(scd_client *client, const scd_request *request)
{
    return wait_for_call(client, scd_submit(client, request, NULL));
}

scd_result *scd_command(scd_client *client, const char *command)
{
    Call *call = add_call(client, NULL);

    call->command = string_copy(command);
    scd_result *result = wait_for_call(client, call->id);
    if (strcmp(command, "stop") == 0 && result->fields.status == STATUS_OK)
        session_wait_for_end(client);
    return result;
}

void scd_client_free(scd_client *client)
{
    if (!client)
        return;
    session_close(client);
    while (client->unsent.count)
        call_fail(client, list_first(&client->unsent), STATUS_CANCELLED, "cancelled");
    while (client->results.count)
        scd_result_free(list_pop(&client->results));
    scd_scope_close(client);
    table_free(&client->calls_by_id, NULL);
    free(client->socket_path);
    free(client->program);
    free(client);
}
