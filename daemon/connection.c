#include "daemon/connection.h"

#include <string.h>

#include "daemon/endpoints.h"
#include "daemon/job.h"

#include "daemon/messages.h"
#include "daemon/pressure.h"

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
    pressure_account(connection);
    tenant_release(connection->tenant);
    for (size_t i = 0; i < COUNT_OF(connection->wanted); i++)
        free(connection->wanted[i].path);
    free(connection->socket_path);
    free(connection->group);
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

    if (!connection->channel)
        return;
    channel_close(connection->channel);
    connection->channel = NULL;
    connection->lane.held = false;
    list_remove(&connection->link);
    list_remove(&connection->paused);
    list_remove(&connection->awaiting_reload);
    connection->tenant->usage.connections--;
    daemon->usage.connections--;
    if (connection->cache_task && daemon->store)
        store_abandon(connection->cache_task);
    /* The newest first, so that followers go before the jobs that they follow. */
    while (connection->jobs.count)
        job_cancel(connection->jobs.last->item);
    table_free(&connection->scopes, release_scope);
    connection_release(connection);

    daemon_wake(daemon);
}

void connection_update_hold(Connection *connection)
{
    bool was_held = connection->lane.held;

    connection->is_slow_to_answer &= connection->open_questions > 0;
    connection->lane.held =
        connection->channel && (connection->is_slow_to_answer ||
                                channel_unsent_bytes(connection->channel) > MOST_UNSENT_BYTES);
    if (connection->lane.held && !was_held) {
        /* Other clients' jobs must not wait behind these. */
        LIST_FOR_EACH (link, &connection->lane.claim.waiting)
            reuse_withdraw(link->item);
    } else if (was_held && !connection->lane.held) {
        connection_offer_jobs(connection);
        daemon_wake(connection->daemon);
    }
}

void connection_send(Connection *connection, Buffer *frame)
{
    if (connection->channel) {
        channel_send(connection->channel, frame);
        connection_update_hold(connection);
        pressure_account(connection);
    }
    buffer_free(frame);
}

void connection_send_result(Connection *connection, uint64_t id, const Result *result)
{
    cJSON *header = header_new("result");
    Buffer frame = {};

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
    connection->open_questions++;
    if (connection->paused.list)
        daemon_wake(connection->daemon);
    channel_send_header(connection->channel, header);
}

static bool can_admit(const Connection *connection)
{
    bool has_admitted_jobs = connection->jobs.count > connection->unadmitted.count;

    return connection->unadmitted.count && connection->preparing < MOST_PREPARING &&
           !connection->lane.held && !(has_admitted_jobs && pressure_is_on_bytes(connection));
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

void connection_send_away(Connection *connection)
{
    channel_send_header(connection->channel, header_new("busy"));
    connection_close(connection);
}

static void on_frame(void *owner, const Frame *frame)
{
    Connection *connection = owner;
    char *problem = message_handle(connection, frame);

    if (problem)
        refuse(connection, problem);
    else
        pressure_apply(connection);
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

    connection->stuck_patrols = 0;
    pressure_account(connection);
    connection_update_hold(connection);
    connection_offer_jobs(connection);
    daemon_wake(connection->daemon);
}

static void on_received(void *owner)
{
    Connection *connection = owner;

    connection->was_heard = true;
    pressure_apply(connection);
}

static void turn_away(Daemon *daemon, int descriptor, cJSON *header)
{
    static const ChannelEvents none = {};
    Channel *channel = channel_open(&daemon->loop, descriptor, &none, NULL);

    channel_send_header(channel, header);
    channel_close(channel);
}

static Tenant *retain_tenant(Daemon *daemon, const TenantConfig *config, const Peer *peer)
{
    return tenant_retain(&daemon->tenants, config, &peer->user,
                         config ? &config->quota : &daemon->config.total, &daemon->scheduler);
}

void connection_open(Daemon *daemon, const char *socket_path, int descriptor)
{
    static const ChannelEvents events = {on_frame, on_ended, on_drained, on_received};
    const TenantConfig *config = NULL;
    Peer peer;

    if (socket_peer(descriptor, &peer) < 0 ||
        !endpoints_admit(daemon, socket_path, descriptor, &peer, &config)) {
        cJSON *header = header_new("error");
        json_put_string(header, "message",
                        config ? "the daemon's config does not admit this user on this socket"
                               : "this daemon serves only the user who runs it");
        turn_away(daemon, descriptor, header);
        return;
    }
    Tenant *tenant = retain_tenant(daemon, config, &peer);
    /* Tenants must not be able to keep the operator out. */
    bool is_operator = !config && daemon->config.tenant_count && !tenant->usage.connections;
    if (!is_operator && !pressure_has_room_for_connection(daemon, tenant)) {
        turn_away(daemon, descriptor, header_new("busy"));
        tenant_release(tenant);
        return;
    }

    Connection *connection = memory_zeroed(1, sizeof *connection);
    *connection = (Connection){
        .daemon = daemon,
        .channel = channel_open(&daemon->loop, descriptor, &events, connection),
        .descriptor = descriptor,
        .socket_path = string_copy(socket_path),
        .peer = peer,
        .tenant = tenant,
        .group = tenant_trust_group(config, &peer.user),
        .is_admin = !config,
        .lane.share = &tenant->share,
    };
    tenant->usage.connections++;
    daemon->usage.connections++;
    list_append(&daemon->connections, &connection->link, connection_retain(connection));
    pressure_begin_patrols(daemon);
    pressure_apply(connection);
}

Connection *connection_for_farm(Daemon *daemon, const char *group)
{
    Connection *connection = memory_zeroed(1, sizeof *connection);
    Peer peer = {.user = account_current()};
    TenantConfig config = {.name = string_format("(farm%s%s)", group[0] ? " for " : "", group),
                           .quota = daemon->config.total};
    Tenant *tenant = retain_tenant(daemon, &config, &peer);

    *connection = (Connection){
        .daemon = daemon,
        .peer = peer,
        .tenant = tenant,
        .group = string_copy(group),
        .lane.share = &tenant->share,
    };
    free(config.name);
    return connection_retain(connection);
}

static bool still_holds(Connection *connection)
{
    Daemon *daemon = connection->daemon;
    const TenantConfig *config;

    if (!endpoints_admit(daemon, connection->socket_path, connection->descriptor, &connection->peer,
                         &config))
        return false;

    Tenant *tenant = retain_tenant(daemon, config, &connection->peer);
    char *group = tenant_trust_group(config, &connection->peer.user);
    bool holds = tenant == connection->tenant && strcmp(group, connection->group) == 0;
    tenant_release(tenant);
    free(group);
    return holds;
}

void connections_follow_config(Daemon *daemon)
{
    for (Link *link = daemon->connections.first, *next; link; link = next) {
        next = link->next;
        if (!still_holds(link->item))
            connection_close(link->item);
    }
}

/* Returns whether the connection still needs the daemon. */
static bool wind_down(Connection *connection)
{
    for (Link *link = connection->jobs.last, *previous; link; link = previous) {
        previous = link->previous;
        /* A base worker that dies now is not replaced, so nothing half done could go on. */
        if (!job_has_started(link->item) || !connection->daemon->pool)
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
    if (daemon->usage.jobs || !needed)
        return !daemon->usage.jobs;
    /* Only unread results are left, and a client that never reads must not keep us here. */
    if (!daemon->drain_deadline)
        daemon->drain_deadline = uv_now(&daemon->loop) + STOP_GRACE_MILLISECONDS;
    daemon_back_off(daemon);
    return uv_now(&daemon->loop) >= daemon->drain_deadline;
}
