#include "daemon/connection.h"

#include <malloc.h>
#include <string.h>
#include <unistd.h>

#include "daemon/job.h"
#include "daemon/messages.h"

enum {
    MOST_PREPARING = 32,
    MOST_ADMITTED_PER_TURN = 8,
    MOST_UNSENT_BYTES = 16 << 20,
    STOP_GRACE_MILLISECONDS = 5000,
};

Connection *connection_retain(Connection *connection)
{
    connection->references++;
    return connection;
}

void connection_release(Connection *connection)
{
    if (--connection->references)
        return;
    lane_leave(&connection->lane);
    list_remove(&connection->admitting);
    for (size_t i = 0; i < COUNT_OF(connection->wanted_paths); i++)
        free(connection->wanted_paths[i]);
    table_free(&connection->jobs_by_id, NULL);
    free(connection);
}

static void release_scope(void *scope)
{
    scope_release(scope);
}

void connection_close(Connection *connection)
{
    Daemon *daemon = connection->daemon;
    bool was_busy = connection->jobs_by_id.bucket_count > 16;

    if (!connection->channel)
        return;
    channel_close(connection->channel);
    connection->channel = NULL;
    connection->lane.held = false;
    list_remove(&connection->link);
    if (connection->cache_task && daemon->store)
        store_abandon(connection->cache_task);
    /* The newest first, so that followers go before the jobs that they follow. */
    while (connection->jobs.count)
        job_cancel(connection->jobs.last->item);
    table_free(&connection->scopes, release_scope);
    connection_release(connection);
    if (was_busy && !daemon->connections.count)
        malloc_trim(0);
    daemon_wake(daemon);
}

void connection_send(Connection *connection, Buffer *frame)
{
    if (connection->channel) {
        channel_send(connection->channel, frame);
        /* A client that does not read gets no more work done, so its results cannot pile up. */
        if (channel_unsent_bytes(connection->channel) > MOST_UNSENT_BYTES)
            connection->lane.held = true;
    }
    buffer_free(frame);
}

void connection_send_result(Connection *connection, uint64_t id, const Result *result)
{
    cJSON *header = header_new("result");
    Buffer frame = {0};

    json_put_count(header, "id", id);
    result_encode(&frame, header, result);
    connection_send(connection, &frame);
}

void connection_ask(Connection *connection, uint64_t job_id, File *file)
{
    if (file->state != FILE_UNASKED || !connection->channel)
        return;
    cJSON *header = header_new("read");
    json_put_count(header, "id", job_id);
    json_put_count(header, "scope", file->scope->id);
    json_put_string(header, "path", file->path);
    file->state = FILE_ASKED;
    channel_send_header(connection->channel, header);
}

static bool can_admit(const Connection *connection)
{
    return connection->unadmitted.count && connection->preparing < MOST_PREPARING &&
           !connection->lane.held;
}

void connection_offer_jobs(Connection *connection)
{
    if (!can_admit(connection) || connection->admitting.list)
        return;
    list_append(&connection->daemon->admitting, &connection->admitting, connection);
    daemon_wake(connection->daemon);
}

void connection_admit_jobs(Connection *connection)
{
    for (int i = 0; i < MOST_ADMITTED_PER_TURN && can_admit(connection); i++)
        job_admit(list_pop(&connection->unadmitted));
    connection_offer_jobs(connection);
}

static void refuse(Connection *connection, const char *problem)
{
    cJSON *header = header_new("error");

    json_put_string(header, "message", problem);
    channel_send_header(connection->channel, header);
    connection_close(connection);
}

static void on_frame(void *owner, const Frame *frame)
{
    char *problem = message_handle(owner, frame);

    if (problem)
        refuse(owner, problem);
    free(problem);
}

static void on_ended(void *owner, const char *problem)
{
    if (problem)
        refuse(owner, problem);
    else
        connection_close(owner);
}

static void on_drained(void *owner)
{
    Connection *connection = owner;

    connection->lane.held = false;
    connection_offer_jobs(connection);
    daemon_wake(connection->daemon);
}

void connection_open(Daemon *daemon, int descriptor)
{
    static const ChannelEvents events = {on_frame, on_ended, on_drained};
    Connection *connection = memory_zeroed(1, sizeof *connection);
    bool is_known = socket_peer(descriptor, &connection->peer) == 0;

    connection->daemon = daemon;
    connection->group = "";
    connection->lane.share = &daemon->share;
    connection->channel = channel_open(&daemon->loop, descriptor, &events, connection);
    list_append(&daemon->connections, &connection->link, connection_retain(connection));
    if (!is_known || connection->peer.user != geteuid())
        refuse(connection, "this daemon serves only the user who runs it");
}

/* Returns whether the connection still needs the daemon. */
static bool wind_down(Connection *connection)
{
    for (Link *link = connection->jobs.last, *previous; link; link = previous) {
        previous = link->previous;
        if (!job_has_started(link->item))
            job_cancel(link->item);
    }
    if (connection->jobs.count)
        return true;
    if (!connection->was_told_of_stop && !connection->awaits_exit)
        channel_send_header(connection->channel, header_new("stopping"));
    connection->was_told_of_stop = true;
    if (channel_unsent_bytes(connection->channel))
        return true;
    if (!connection->awaits_exit)
        connection_close(connection);
    return false;
}

bool connections_wind_down(Daemon *daemon)
{
    bool needed = false;

    for (Link *link = daemon->connections.first, *next; link; link = next) {
        next = link->next;
        needed |= wind_down(link->item);
    }
    if (daemon->job_count || !needed)
        return !daemon->job_count;
    /* Only unread results are left, and a client that never reads must not keep us here. */
    if (!daemon->drain_deadline)
        daemon->drain_deadline = uv_now(&daemon->loop) + STOP_GRACE_MILLISECONDS;
    daemon_back_off(daemon);
    return uv_now(&daemon->loop) >= daemon->drain_deadline;
}
