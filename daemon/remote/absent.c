/* For platforms without hiredis. No Remote is ever made, so the rest have nothing to do. */

#include "daemon/remote/remote.h"

#include "support/process.h"

static bool refuse(Buffer *error)
{
    buffer_append_string(error, "this platform has no shared cache or farm; do without "
                                "SHADERCD_REDIS, 'redis.url', --farm and --make-key");
    return false;
}

bool remote_make_key(const char *name, Buffer *error)
{
    return refuse(error);
}

bool remote_load(const Config *config, bool is_farm, Remote **remote, Buffer *error)
{
    *remote = NULL;
    return !(is_farm || config->redis.url || environment_value("SHADERCD_REDIS")) || refuse(error);
}

void remote_hide_environment(void)
{
}

bool remote_is_stale(const Remote *remote)
{
    return false;
}

void remote_start(Remote *remote, Daemon *daemon)
{
}

void remote_pump(Remote *remote)
{
}

bool remote_wind_down(Remote *remote)
{
    return true;
}

void remote_stop(Remote *remote)
{
}

void remote_free(Remote *remote)
{
}

RemoteFigures remote_figures(const Remote *remote)
{
    return (RemoteFigures){};
}

void remote_describe(const Remote *remote, cJSON *status)
{
}

const char *remote_warning(Remote *remote, uint64_t arrival_time, bool *is_news)
{
    return NULL;
}

RemoteGroup *remote_group(const Remote *remote, const char *trust_group)
{
    return NULL;
}

RemoteLookup *remote_get(RemoteGroup *group, const Digest *keys, size_t count,
                         const LookupEvents *events, void *owner)
{
    return NULL;
}

void remote_abandon(RemoteLookup *lookup)
{
}

void remote_put(RemoteGroup *group, const Digest *key, Bytes value)
{
}

Offer *farm_offer(RemoteGroup *group, Job *job)
{
    return NULL;
}

bool farm_has_taken(const Offer *offer)
{
    return false;
}

void farm_withdraw(Offer *offer)
{
}
