#include "daemon/pressure.h"

#include "daemon/log.h"
#include "daemon/machine.h"

enum {
    PATROL_MILLISECONDS = 1000,
    /* A connection must be read on to the answers that its jobs wait for, and a frame to its end.
     * This much past a limit lets any one client finish. */
    SPARE_JOBS = LIMIT_JOBS_IN_FLIGHT,
    SPARE_MIB = LIMIT_FRAME_MIB + 2 * LIMIT_JOB_FILES_MIB,
};

bool pressure_has_room_for_connection(const Daemon *daemon, const Tenant *tenant)
{
    const Config *config = &daemon->config;
    size_t for_work = 32 + 3 * config->templates + 2 * config->workers + daemon->endpoints.count;
    size_t descriptors = machine_descriptor_limit();
    /* Connections must never take the descriptors that their own jobs need. */
    size_t most = descriptors > 2 * for_work ? descriptors - for_work : descriptors / 4;

    return tenant->usage.connections < tenant->quota.connections &&
           daemon->usage.connections < most &&
           daemon->usage.connections < config->total.connections;
}

void pressure_account(Connection *connection)
{
    const Channel *channel = connection->channel;
    size_t bytes = connection->held_bytes +
                   (channel ? channel_unread_bytes(channel) + channel_unsent_bytes(channel) : 0);

    connection->tenant->usage.bytes += bytes - connection->charged_bytes;
    connection->daemon->usage.bytes += bytes - connection->charged_bytes;
    connection->charged_bytes = bytes;
}

static bool has_bytes(const Usage *usage, const Quota *quota, size_t spare_mib)
{
    return usage->bytes >> 20 >= quota->buffer_mib + spare_mib;
}

static bool has_reached(const Connection *connection, size_t spare_jobs, size_t spare_mib)
{
    const Daemon *daemon = connection->daemon;
    const Tenant *tenant = connection->tenant;

    return tenant->usage.jobs >= tenant->quota.jobs + spare_jobs ||
           has_bytes(&tenant->usage, &tenant->quota, spare_mib) ||
           daemon->usage.jobs >= daemon->config.total.jobs + 2 * spare_jobs ||
           has_bytes(&daemon->usage, &daemon->config.total, 2 * spare_mib);
}

bool pressure_is_on_bytes(const Connection *connection)
{
    return has_bytes(&connection->tenant->usage, &connection->tenant->quota, 0) ||
           has_bytes(&connection->daemon->usage, &connection->daemon->config.total, 0);
}

/* Only a tenant's own jobs can end its wait, so one without any is not kept waiting by others. */
static bool must_pause(const Connection *connection)
{
    return !connection->open_questions && connection->tenant->usage.jobs &&
           has_reached(connection, 0, 0);
}

void pressure_apply(Connection *connection)
{
    enum {
        HARMLESS_BYTES = 1 << 20
    };

    pressure_account(connection);
    if (!connection->channel || connection->paused.list)
        return;
    if (has_reached(connection, SPARE_JOBS, SPARE_MIB) &&
        (connection->jobs.count > 1 || connection->charged_bytes > HARMLESS_BYTES)) {
        connection_send_away(connection);
    } else if (must_pause(connection)) {
        channel_pause(connection->channel);
        list_append(&connection->daemon->paused, &connection->paused, connection);
    }
}

void pressure_relieve(Daemon *daemon)
{
    /* One that fills the room again goes to the back, so they take turns. */
    Link *link = daemon->paused.first;

    for (size_t turns = daemon->paused.count; turns && link; turns--) {
        Connection *connection = link->item;
        link = link->next;
        if (must_pause(connection))
            continue;
        list_remove(&connection->paused);
        channel_resume(connection->channel);
    }
}

static void patrol_connection(Connection *connection)
{
    Channel *channel = connection->channel;
    size_t unsent = channel_unsent_bytes(channel);
    bool owes_input =
        connection->open_questions || channel_unread_bytes(channel) || !connection->has_greeted;
    bool is_stuck = unsent ? unsent >= connection->last_unsent
                           : owes_input && !connection->was_heard && !connection->paused.list;

    connection->stuck_patrols = is_stuck ? connection->stuck_patrols + 1 : 0;
    connection->last_unsent = unsent;
    connection->was_heard = false;
    if (connection->stuck_patrols >
        connection->daemon->config.client_seconds * 1000 / PATROL_MILLISECONDS) {
        log_event("warning", "client-dropped", "tenant", connection->tenant->name, "cause",
                  "it neither read nor answered (limits.client_seconds)", NULL);
        connection_close(connection);
    } else if (connection->paused.list && !unsent) {
        /* Its pings go unread. A failed write also shows us that it has gone. */
        channel_send_header(channel, header_new("pong"));
    }
}

void pressure_patrol(void *owner)
{
    Daemon *daemon = owner;

    for (Link *link = daemon->connections.first, *next; link; link = next) {
        next = link->next;
        patrol_connection(link->item);
    }
    daemon->is_patrolling = false;
    if (daemon->connections.count)
        pressure_begin_patrols(daemon);
    if (!daemon->usage.jobs)
        machine_return_memory();
}

void pressure_begin_patrols(Daemon *daemon)
{
    if (!daemon->is_patrolling)
        timer_start(daemon->patrol_timer, PATROL_MILLISECONDS);
    daemon->is_patrolling = true;
}
