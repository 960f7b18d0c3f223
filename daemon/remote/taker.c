/* Takes orders from the stream of one group and of our own compilers, through its consumer group.
 * An entry is ours while we keep renewing it. Others reclaim it when we stop doing so, and we drop
 * it when its sender has deleted it. */

#include <string.h>

#include "daemon/remote/guest.h"
#include "daemon/remote/stream.h"
#include "daemon/workers.h"

enum {
    TICKS_PER_LEASE = 4,
    LONGEST_TICK_MS = 1000,
    CLAIMS_PER_WORKER = 2 /* so that a worker's next job is at hand */
};

typedef struct {
    Taker *taker;
    Link link;
    EntryId id;
    Guest *guest;
    bool awaits_renewal;
} Claimed;

struct Taker {
    Lodging lodging;
    Remote *remote;
    char *consumer, *compiler, *stream;
    List claims;
    Table by_id;
    Redis *listener;
    Timer *timer; /* NULL once stopped */
    bool has_joined, is_reading, is_resting, is_renewing, is_reclaiming;
    EntryId reclaim_cursor;
};

static void settle_entry(Taker *taker, EntryId id)
{
    Remote *remote = taker->remote;

    redis_send(remote->writes, remote_on_reply, remote,
               "XACK %s " CONSUMER_GROUP " " ENTRY_ID_FORMAT, taker->stream, ENTRY_ID_PARTS(id));
    redis_send(remote->writes, remote_on_reply, remote, "XDEL %s " ENTRY_ID_FORMAT, taker->stream,
               ENTRY_ID_PARTS(id));
}

static void on_guest_ended(void *owner)
{
    Claimed *claim = owner;
    Taker *taker = claim->taker;

    settle_entry(taker, claim->id);
    table_remove(&taker->by_id, TABLE_KEY(claim->id));
    list_remove(&claim->link);
    free(claim);
    daemon_wake(taker->remote->daemon);
}

static void drop(Claimed *claim, bool hand_back)
{
    guest_cancel(claim->guest, hand_back);
    on_guest_ended(claim);
}

/* The signature covers the stream's name, so an order is for our group and compilers or is void. */
static void take_entry(Taker *taker, const Reply *entry)
{
    EntryId id = entry_id_of(reply_at(entry, 0));
    Buffer order = {};

    if (!id.time || table_get(&taker->by_id, TABLE_KEY(id)))
        return;
    Claimed *claim = memory_zeroed(1, sizeof *claim);
    *claim = (Claimed){.taker = taker, .id = id};
    if (group_open(taker->lodging.group, taker->stream, reply_field(reply_at(entry, 1), "order"),
                   &order))
        claim->guest = guest_start(&taker->lodging, buffer_bytes(&order), claim);
    if (claim->guest) {
        table_put(&taker->by_id, TABLE_KEY(id), claim);
        list_append(&taker->claims, &claim->link, claim);
        taker->remote->figures.jobs_taken++;
    } else {
        settle_entry(taker, id);
        free(claim);
    }
    buffer_free(&order);
}

static void take_entries(Taker *taker, const Reply *entries)
{
    for (size_t i = 0; taker->timer && i < reply_count(entries); i++)
        take_entry(taker, reply_at(entries, i));
}

/* A stream that was flushed or evicted is no trouble: we make it again. */
static bool is_stream_gone(const Reply *reply)
{
    return reply_is_error(reply, "NOGROUP") || reply_is_error(reply, "UNBLOCKED");
}

static bool check(Taker *taker, const Reply *reply)
{
    return !is_stream_gone(reply) && remote_check(taker->remote, reply);
}

static void on_read(void *context, const Reply *reply)
{
    Taker *taker = context;
    const Reply *stream = reply_at(reply, 0);

    taker->is_reading = false;
    if (!check(taker, reply)) {
        taker->has_joined = false;
        taker->is_resting = true;
    } else if (reply_is(reply_at(stream, 0), taker->stream)) {
        take_entries(taker, reply_at(stream, 1));
    }
    daemon_wake(taker->remote->daemon);
}

static void on_joined(void *context, const Reply *reply)
{
    if (!reply_is_error(reply, "BUSYGROUP"))
        check(context, reply);
}

static void keep_stream(const Taker *taker, Redis *redis)
{
    redis_send(redis, remote_on_reply, taker->remote, "EXPIRE %s " STREAM_LIFE_SECONDS,
               taker->stream);
}

static void leave_stream(Taker *taker)
{
    /* The newest first, so that followers go before the jobs that they follow. */
    for (Link *link = taker->claims.last, *previous; link; link = previous) {
        previous = link->previous;
        drop(link->item, true);
    }
    if (taker->has_joined)
        redis_send(taker->remote->writes, NULL, NULL, "XGROUP DELCONSUMER %s " CONSUMER_GROUP " %s",
                   taker->stream, taker->consumer);
    taker->has_joined = false;
}

static size_t most_claims(const Taker *taker)
{
    return (size_t)CLAIMS_PER_WORKER * taker->remote->daemon->config.workers;
}

void taker_pump(Taker *taker)
{
    const char *compiler = workers_identity(taker->remote->daemon);

    if (compiler && (!taker->compiler || strcmp(compiler, taker->compiler) != 0)) {
        leave_stream(taker);
        string_replace(&taker->compiler, compiler);
        free(taker->stream);
        taker->stream = group_jobs_stream(taker->lodging.group, compiler);
    }
    if (!compiler || taker->is_reading || taker->is_resting ||
        taker->claims.count >= most_claims(taker) || !remote_figures(taker->remote).is_connected)
        return;
    if (!taker->has_joined) {
        taker->has_joined =
            redis_send(taker->listener, on_joined, taker,
                       "XGROUP CREATE %s " CONSUMER_GROUP " 0 MKSTREAM", taker->stream);
        keep_stream(taker, taker->listener);
    }
    taker->is_reading = redis_send(
        taker->listener, on_read, taker,
        "XREADGROUP GROUP " CONSUMER_GROUP " %s COUNT %u BLOCK %u STREAMS %s >", taker->consumer,
        (unsigned)(most_claims(taker) - taker->claims.count), REDIS_BLOCK_MS, taker->stream);
}

/* The reply leaves out the entries that were deleted. */
static void on_renewed(void *context, const Reply *ids)
{
    Taker *taker = context;

    taker->is_renewing = false;
    if (!check(taker, ids) && !is_stream_gone(ids))
        return;
    for (size_t i = 0; i < reply_count(ids); i++) {
        EntryId id = entry_id_of(reply_at(ids, i));
        Claimed *claim = table_get(&taker->by_id, TABLE_KEY(id));
        if (claim)
            claim->awaits_renewal = false;
    }
    for (Link *link = taker->claims.last, *previous; link; link = previous) {
        previous = link->previous;
        if (((Claimed *)link->item)->awaits_renewal)
            drop(link->item, false);
    }
}

static void renew(Taker *taker)
{
    const char *const opening[] = {"XCLAIM", taker->stream, CONSUMER_GROUP, taker->consumer, "0"};
    StringList words = {};

    for (size_t i = 0; i < COUNT_OF(opening); i++)
        string_list_add(&words, opening[i]);
    LIST_FOR_EACH (link, &taker->claims) {
        Claimed *claim = link->item;
        claim->awaits_renewal = true;
        string_list_adopt(&words, string_format(ENTRY_ID_FORMAT, ENTRY_ID_PARTS(claim->id)));
    }
    string_list_add(&words, "JUSTID");
    taker->is_renewing = redis_send_words(taker->remote->writes, on_renewed, taker, &words);
    string_list_free(&words);
}

static void on_reclaimed(void *context, const Reply *reply)
{
    Taker *taker = context;

    taker->is_reclaiming = false;
    check(taker, reply);
    taker->reclaim_cursor = entry_id_of(reply_at(reply, 0));
    take_entries(taker, reply_at(reply, 1));
}

static void on_tick(void *owner)
{
    Taker *taker = owner;
    const Config *config = &taker->remote->daemon->config;
    unsigned tick_ms = config->redis.lease_ms / TICKS_PER_LEASE;

    timer_start(taker->timer, tick_ms < LONGEST_TICK_MS ? tick_ms : LONGEST_TICK_MS);
    taker->is_resting = false;
    daemon_wake(taker->remote->daemon);
    if (taker->claims.count && !taker->is_renewing)
        renew(taker);
    if (!taker->has_joined)
        return;
    keep_stream(taker, taker->remote->writes);
    /* Also when we are full, as a busy farm always is. */
    if (!taker->is_reclaiming && taker->claims.count <= most_claims(taker))
        taker->is_reclaiming =
            redis_send(taker->remote->writes, on_reclaimed, taker,
                       "XAUTOCLAIM %s " CONSUMER_GROUP " %s %u " ENTRY_ID_FORMAT " COUNT %u",
                       taker->stream, taker->consumer, config->redis.lease_ms,
                       ENTRY_ID_PARTS(taker->reclaim_cursor), (unsigned)most_claims(taker));
}

Taker *taker_new(RemoteGroup *group)
{
    Daemon *daemon = group->remote->daemon;
    Taker *taker = memory_zeroed(1, sizeof *taker);

    *taker = (Taker){
        .lodging = {.group = group,
                    .connection = connection_for_farm(daemon, group->trust_group),
                    .ended = on_guest_ended},
        .remote = group->remote,
        .consumer = group_name_of(group, "daemon", &group->remote->id),
        .listener = remote_open_listener(group->remote),
        .timer = timer_new(&daemon->loop, on_tick, taker),
    };
    timer_start(taker->timer, 0);
    return taker;
}

void taker_stop(Taker *taker)
{
    if (!taker->timer)
        return;
    timer_free(taker->timer);
    taker->timer = NULL;
    leave_stream(taker);
    redis_close(taker->listener);
}

void taker_free(Taker *taker)
{
    lodging_forget_sources(&taker->lodging);
    connection_release(taker->lodging.connection);
    table_free(&taker->by_id, NULL);
    free(taker->consumer);
    free(taker->compiler);
    free(taker->stream);
    free(taker);
}
