#include "daemon/endpoints.h"

#include <string.h>

#include "daemon/connection.h"
#include "daemon/listener.h"
#include "support/file.h"

typedef struct {
    Daemon *daemon;
    Link link;
    char *path;
    Listener *listener;
} Endpoint;

static const TenantConfig *tenant_at(const Config *config, const char *path)
{
    for (size_t i = 0; i < config->tenant_count; i++)
        if (strcmp(config->tenants[i].socket, path) == 0)
            return &config->tenants[i];
    return NULL;
}

static bool is_own(const Daemon *daemon, const char *path)
{
    return strcmp(path, daemon->setup.socket_path) == 0;
}

static Endpoint *endpoint_at(const Daemon *daemon, const char *path)
{
    LIST_FOR_EACH (link, &daemon->endpoints)
        if (strcmp(((Endpoint *)link->item)->path, path) == 0)
            return link->item;
    return NULL;
}

static bool endpoint_open(Daemon *daemon, const char *path, bool *is_taken, Buffer *error)
{
    Endpoint *endpoint = endpoint_at(daemon, path);

    if (endpoint && !listener_is_unlinked(endpoint->listener))
        return true;

    Listener *listener = listener_open(&daemon->loop, path, !is_own(daemon, path), is_taken, error);
    if (!listener)
        return false;
    if (!is_own(daemon, path)) {
        char *mark = socket_file(path, SOCKET_MANAGED_MARK);
        file_touch(mark);
        free(mark);
    }
    if (endpoint) {
        listener_close(endpoint->listener);
        endpoint->listener = listener;
        return true;
    }
    endpoint = memory_zeroed(1, sizeof *endpoint);
    *endpoint = (Endpoint){.daemon = daemon, .path = string_copy(path), .listener = listener};
    list_append(&daemon->endpoints, &endpoint->link, endpoint);
    return true;
}

static void endpoint_close(Endpoint *endpoint)
{
    listener_close(endpoint->listener);
    list_remove(&endpoint->link);
    free(endpoint->path);
    free(endpoint);
}

bool endpoints_open_own(Daemon *daemon, bool *is_taken, Buffer *error)
{
    return endpoint_open(daemon, daemon->setup.socket_path, is_taken, error);
}

bool endpoints_open_tenants(Daemon *daemon, const Config *config, Buffer *error)
{
    bool is_taken;

    if (tenant_at(config, daemon->setup.socket_path)) {
        buffer_printf(error, "%s cannot be both the admin socket and a tenant's",
                      daemon->setup.socket_path);
        return false;
    }
    for (size_t i = 0; i < config->tenant_count; i++)
        if (!endpoint_open(daemon, config->tenants[i].socket, &is_taken, error))
            return false;
    return true;
}

static void on_accepted(void *owner, int descriptor)
{
    const Endpoint *endpoint = owner;

    connection_open(endpoint->daemon, endpoint->path, descriptor);
}

void endpoints_follow_config(Daemon *daemon)
{
    for (Link *link = daemon->endpoints.first, *next; link; link = next) {
        Endpoint *endpoint = link->item;
        next = link->next;
        if (is_own(daemon, endpoint->path) || tenant_at(&daemon->config, endpoint->path))
            listener_start(endpoint->listener, on_accepted, endpoint);
        else
            endpoint_close(endpoint);
    }
}

void endpoints_close_all(Daemon *daemon)
{
    while (daemon->endpoints.count)
        endpoint_close(list_pop(&daemon->endpoints));
}

void endpoints_describe(const Daemon *daemon, cJSON *status)
{
    cJSON *lost = cJSON_AddArrayToObject(status, "lost_sockets");

    LIST_FOR_EACH (link, &daemon->endpoints) {
        const Endpoint *endpoint = link->item;
        if (!is_own(daemon, endpoint->path) && listener_is_unlinked(endpoint->listener))
            cJSON_AddItemToArray(lost, cJSON_CreateString(endpoint->path));
    }
}

bool endpoints_admit(const Daemon *daemon, const char *path, int descriptor, const Peer *peer,
                     const TenantConfig **config)
{
    const TenantConfig *tenant = *config = tenant_at(&daemon->config, path);

    if (is_own(daemon, path))
        return account_is_current(&peer->user) ||
               (account_is_system(&peer->user) && daemon->config.tenant_count);
    for (size_t i = 0; tenant && i < tenant->users.count; i++)
        if (account_equal(&tenant->users.items[i], &peer->user))
            return true;
    for (size_t i = 0; tenant && i < tenant->groups.count; i++)
        if (socket_peer_is_in_group(descriptor, &tenant->groups.items[i]))
            return true;
    return false;
}
