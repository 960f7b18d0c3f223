/* The shared cache: one MGET for each look-up, and one SET for each entry. */

#include "daemon/remote/internal.h"

enum {
    MOST_SEALING_BYTES = 128 << 20
};

/* It lasts until its reply, which shows whether the server is quick again. */
struct RemoteLookup {
    RemoteGroup *group;
    StringList command;
    uint64_t start_ms;
    Link awaited;
    const LookupEvents *events; /* NULL once abandoned */
    void *owner;
};

typedef struct {
    uv_work_t request;
    RemoteGroup *group;
    char *name;
    Buffer value, sealed;
} Entry;

static uint64_t waited_ms(const RemoteLookup *lookup)
{
    return uv_now(&lookup->group->remote->daemon->loop) - lookup->start_ms;
}

/* While the server is slow, no job waits for it at all. */
static void on_overdue(void *owner)
{
    Remote *remote = owner;
    unsigned wait_ms = remote->daemon->config.redis.wait_ms;

    for (RemoteLookup *lookup; (lookup = list_first(&remote->awaited));) {
        if (!remote->is_slow && waited_ms(lookup) < wait_ms) {
            timer_start(remote->overdue_timer, wait_ms - waited_ms(lookup));
            return;
        }
        if (!remote->is_slow)
            remote_note_trouble(remote, "it did not answer within %u ms (redis.wait_ms)", wait_ms);
        remote->is_slow = true;
        list_remove(&lookup->awaited);
        lookup->events->overdue(lookup->owner);
    }
}

void lookups_start(Remote *remote)
{
    remote->overdue_timer = timer_new(&remote->daemon->loop, on_overdue, remote);
}

static void answer(const RemoteLookup *lookup, const Reply *values)
{
    RemoteFigures *figures = &lookup->group->remote->figures;
    size_t count = lookup->command.count - 1, index = 0;
    Buffer value = {};

    while (index < count && !group_open(lookup->group, lookup->command.items[index + 1],
                                        reply_at(values, index), &value))
        index++;
    ++*(index < count ? &figures->hits : &figures->misses);
    lookup->events->answered(lookup->owner, index, index < count ? &value : NULL);
    buffer_free(&value);
}

static void on_values(void *context, const Reply *values)
{
    RemoteLookup *lookup = context;
    Remote *remote = lookup->group->remote;

    list_remove(&lookup->awaited);
    if (remote_check(remote, values) && waited_ms(lookup) < remote->daemon->config.redis.wait_ms)
        remote->is_slow = false;
    if (lookup->events)
        answer(lookup, values);
    string_list_free(&lookup->command);
    free(lookup);
}

RemoteLookup *remote_get(RemoteGroup *group, const Digest *keys, size_t count,
                         const LookupEvents *events, void *owner)
{
    if (!group || !redis_is_usable(group->remote->reads))
        return NULL;
    Remote *remote = group->remote;
    RemoteLookup *lookup = memory_zeroed(1, sizeof *lookup);

    *lookup = (RemoteLookup){.group = group,
                             .start_ms = uv_now(&remote->daemon->loop),
                             .events = events,
                             .owner = owner};
    string_list_add(&lookup->command, "MGET");
    for (size_t i = 0; i < count; i++)
        string_list_adopt(&lookup->command, group_name_of(group, "results", &keys[i]));
    redis_send_words(remote->reads, on_values, lookup, &lookup->command);
    if (!remote->awaited.count)
        timer_start(remote->overdue_timer, 0);
    list_append(&remote->awaited, &lookup->awaited, lookup);
    return lookup;
}

void remote_abandon(RemoteLookup *lookup)
{
    lookup->events = NULL;
    list_remove(&lookup->awaited);
}

static void on_written(void *context, const Reply *reply)
{
    Remote *remote = context;

    remote->figures.writes += remote_check(remote, reply);
}

/* On a thread of libuv's, so that compressing and signing delay no result. */
static void seal(uv_work_t *request)
{
    Entry *entry = request->data;

    envelope_seal(&entry->group->key, entry->name, buffer_bytes(&entry->value), &entry->sealed);
}

static void on_sealed(uv_work_t *request, int status)
{
    Entry *entry = request->data;
    Remote *remote = entry->group->remote;

    remote->sealing_bytes -= entry->value.size;
    if (entry->sealed.size)
        redis_send(remote->writes, on_written, remote, "SET %s %b EX %u", entry->name,
                   entry->sealed.data, entry->sealed.size,
                   remote->daemon->config.redis.expire_hours * 3600);
    buffer_free(&entry->value);
    buffer_free(&entry->sealed);
    free(entry->name);
    free(entry);
}

void remote_put(RemoteGroup *group, const Digest *key, Bytes value)
{
    if (!group || !group->may_write || !redis_is_usable(group->remote->writes) ||
        value.size > ENVELOPE_MOST_BYTES || group->remote->sealing_bytes > MOST_SEALING_BYTES)
        return;
    Entry *entry = memory_zeroed(1, sizeof *entry);

    *entry = (Entry){
        .request.data = entry, .group = group, .name = group_name_of(group, "results", key)};
    buffer_append_bytes(&entry->value, value);
    group->remote->sealing_bytes += value.size;
    uv_queue_work(&group->remote->daemon->loop, &entry->request, seal, on_sealed);
}
