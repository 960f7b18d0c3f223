/* Starts and stops the connections, and keeps account of how they fare. */

#include "daemon/remote/internal.h"

#include <sodium/randombytes.h>
#include <string.h>

#include "daemon/log.h"
#include "support/clock.h"
#include "support/utf8.h"

enum {
    CALM_MICROSECONDS = 60 * 1000 * 1000, /* without an error, which ends a spell of trouble */
    FLUSH_TIMEOUTS = 2,
    FLUSH_CHECK_MS = 5
};

static bool is_connected(const Remote *remote)
{
    return redis_is_ready(remote->reads) && (!remote->writes || redis_is_ready(remote->writes));
}

static const char *current_trouble(const Remote *remote)
{
    bool is_over =
        is_connected(remote) && clock_microseconds() - remote->trouble_time > CALM_MICROSECONDS;

    return is_over ? NULL : remote->trouble;
}

void remote_note_trouble(Remote *remote, const char *format, ...)
{
    bool is_new = !current_trouble(remote);
    Buffer text = {};
    va_list arguments;

    va_start(arguments, format);
    char *cause = string_vformat(format, arguments);
    va_end(arguments);
    buffer_printf(&text, "%s: ", remote->server.url.shown);
    utf8_append_escaped(&text, bytes_of_string(cause));
    free(cause);
    free(remote->trouble);
    remote->trouble = buffer_take_string(&text);
    remote->trouble_time = clock_microseconds();
    remote->trouble_is_news |= is_new;
    remote->figures.errors++;
    if (is_new)
        log_event("warning", "redis-trouble", "cause", remote->trouble, NULL);
}

const char *remote_warning(Remote *remote, uint64_t arrival_time, bool *is_news)
{
    if (!remote || !current_trouble(remote))
        return NULL;
    *is_news = remote->trouble_is_news;
    remote->trouble_is_news = false;
    return *is_news || !is_connected(remote) || remote->trouble_time >= arrival_time
               ? remote->trouble
               : NULL;
}

bool remote_check(Remote *remote, const Reply *reply)
{
    const char *error = reply_error(reply);

    if (error)
        remote_note_trouble(remote, "%s: %.160s",
                            reply_is_error(reply, "OOM") ? "it is full" : "it refused a command",
                            error);
    return reply && !error;
}

void remote_on_reply(void *context, const Reply *reply)
{
    remote_check(context, reply);
}

static void on_wake(void *owner)
{
    daemon_wake(((Remote *)owner)->daemon);
}

/* Waking any other daemon would keep it from ever counting as idle. */
static void resume_farm_work(void *owner)
{
    if (((Remote *)owner)->is_farm)
        on_wake(owner);
}

static void on_ready(void *owner)
{
    Remote *remote = owner;

    if (is_connected(remote) && remote->trouble) {
        log_event("info", "redis-connected", "server", remote->server.url.shown, NULL);
        string_replace(&remote->trouble, NULL);
        remote->is_slow = false;
    }
    resume_farm_work(remote);
}

static void on_lost(void *owner, const char *cause)
{
    remote_note_trouble(owner, "%s", cause);
}

Redis *remote_open_listener(Remote *remote)
{
    static const RedisEvents events = {resume_farm_work, on_lost};

    return redis_open(&remote->daemon->loop, &remote->server, true, &events, remote);
}

void remote_start(Remote *remote, Daemon *daemon)
{
    static const RedisEvents events = {on_ready, on_lost};

    if (!remote)
        return;
    remote->daemon = daemon;
    randombytes_buf(&remote->id, sizeof remote->id);
    remote->reads = redis_open(&daemon->loop, &remote->server, false, &events, remote);
    lookups_start(remote);
    for (RemoteGroup *group = remote->groups; group < remote->groups + remote->group_count;
         group++) {
        if (group->may_write && !remote->writes)
            remote->writes = redis_open(&daemon->loop, &remote->server, false, &events, remote);
        if (group->may_write && remote->is_farm)
            group->taker = taker_new(group);
    }
}

RemoteGroup *remote_group(const Remote *remote, const char *trust_group)
{
    for (size_t i = 0; remote && i < remote->group_count; i++)
        if (strcmp(remote->groups[i].trust_group, trust_group) == 0)
            return &remote->groups[i];
    return NULL;
}

void remote_pump(Remote *remote)
{
    for (size_t i = 0; remote && i < remote->group_count; i++) {
        const RemoteGroup *group = &remote->groups[i];
        if (group->sender)
            (remote->daemon->is_stopping ? sender_stop : sender_pump)(group->sender);
        if (group->taker)
            (remote->daemon->is_stopping ? taker_stop : taker_pump)(group->taker);
    }
}

bool remote_wind_down(Remote *remote)
{
    if (!remote || (!remote->sealing_bytes && redis_is_idle(remote->writes)))
        return true;
    uv_loop_t *loop = &remote->daemon->loop;
    if (!remote->flush_timer) {
        remote->flush_timer = timer_new(loop, on_wake, remote);
        remote->flush_end_ms = uv_now(loop) + (uint64_t)FLUSH_TIMEOUTS * remote->server.timeout_ms;
    }
    timer_start(remote->flush_timer, FLUSH_CHECK_MS);
    return uv_now(loop) >= remote->flush_end_ms;
}

static void close_connection(Redis **slot)
{
    Redis *redis = *slot;

    *slot = NULL;
    redis_close(redis);
}

void remote_stop(Remote *remote)
{
    if (!remote)
        return;
    remote_pump(remote);
    close_connection(&remote->reads);
    close_connection(&remote->writes);
    for (size_t i = 0; i < remote->group_count; i++) {
        if (remote->groups[i].sender)
            sender_free(remote->groups[i].sender);
        if (remote->groups[i].taker)
            taker_free(remote->groups[i].taker);
    }
    timer_free(remote->overdue_timer);
    timer_free(remote->flush_timer);
}

RemoteFigures remote_figures(const Remote *remote)
{
    RemoteFigures figures = remote ? remote->figures : (RemoteFigures){};

    figures.is_connected = remote && is_connected(remote);
    return figures;
}

void remote_describe(const Remote *remote, cJSON *status)
{
    if (!remote)
        return;
    const RemoteFigures *figures = &remote->figures;
    const struct {
        const char *name;
        uint64_t value;
    } counts[] = {
        {"hits", figures->hits},
        {"misses", figures->misses},
        {"writes", figures->writes},
        {"jobs_sent", figures->jobs_sent},
        {"jobs_taken", figures->jobs_taken},
        {"errors", figures->errors},
    };
    cJSON *redis = cJSON_AddObjectToObject(status, "redis");

    json_put_string(redis, "server", remote->server.url.shown);
    cJSON_AddBoolToObject(redis, "connected", is_connected(remote));
    cJSON_AddBoolToObject(redis, "read_only", !remote->writes);
    cJSON_AddBoolToObject(redis, "farm", remote->is_farm);
    json_put_string(redis, "trouble", current_trouble(remote));
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        cJSON_AddNumberToObject(redis, counts[i].name, (double)counts[i].value);
}
