/* Gives queued jobs to the farm. Local workers take them from the front of the queue and the farm
 * from the back, and a job never leaves the queue. So one that the farm loses or is slow with is
 * simply compiled here when its turn comes, and no deadline is needed. */

#include <string.h>

#include "daemon/job.h"
#include "daemon/remote/order.h"
#include "daemon/remote/stream.h"
#include "daemon/remote/uploads.h"
#include "daemon/workers.h"

enum {
    POLL_MS = 100,
    NO_FARM_POLL_MS = 1000,
    REFUSED_PAUSE_MS = 5000,
    LEAST_BACKLOG = 4,
    REPLIES_AT_ONCE = 64,
    MOST_JOB_BYTES = 16 << 20 /* of files, which are compressed on the loop */
};

struct Offer {
    Sender *sender;
    Job *job;
    Link link;
    uint64_t since_ms;
    uint64_t ticket; /* once it is sent; a new one each time */
    EntryId id;      /* once the server has said */
};

struct Sender {
    RemoteGroup *group;
    Remote *remote;
    char *reply_list;
    char *compiler, *stream;
    List waiting, uploading, sent; /* offers, each list the oldest first */
    Table by_ticket;
    uint64_t last_ticket;
    Uploads uploads;

    Redis *listener;
    bool is_listening, is_polling;
    Timer *timer; /* NULL once stopped */
    uint64_t next_poll_ms;
    EntryId last_taken;
    size_t window; /* how many may be out at once; 0 while no farm is known */
};

/* The context of an XADD, which may outlast its offer. */
typedef struct {
    Sender *sender;
    uint64_t ticket;
    char *stream;
} Posting;

static uint64_t now_ms(const Sender *sender)
{
    return uv_now(&sender->remote->daemon->loop);
}

static void delete_entry(Remote *remote, const char *stream, EntryId id)
{
    if (id.time)
        redis_send(remote->writes, remote_on_reply, remote, "XDEL %s " ENTRY_ID_FORMAT, stream,
                   ENTRY_ID_PARTS(id));
}

/* A farm daemon that has the job finds its entry gone, and drops it. */
static void take_back(Offer *offer)
{
    delete_entry(offer->sender->remote, offer->sender->stream, offer->id);
    table_remove(&offer->sender->by_ticket, TABLE_KEY(offer->ticket));
    offer->ticket = 0;
    offer->id = (EntryId){};
}

void farm_withdraw(Offer *offer)
{
    take_back(offer);
    list_remove(&offer->link);
    offer->job->offer = NULL;
    free(offer);
}

bool farm_has_taken(const Offer *offer)
{
    return offer->id.time && !entry_id_is_before(offer->sender->last_taken, offer->id);
}

/* For when what was sent may be lost. */
static void start_over(Sender *sender, unsigned pause_ms)
{
    for (Offer *offer;
         (offer = list_first(sender->sent.count ? &sender->sent : &sender->uploading));) {
        take_back(offer);
        if (job_has_started(offer->job))
            farm_withdraw(offer);
        else
            list_append(&sender->waiting, &offer->link, offer);
    }
    uploads_forget(&sender->uploads);
    sender->uploads.was_refused = false;
    sender->window = 0;
    sender->last_taken = (EntryId){};
    sender->next_poll_ms = now_ms(sender) + pause_ms;
    daemon_wake(sender->remote->daemon);
}

static void on_posted(void *context, const Reply *reply)
{
    Posting *posting = context;
    Sender *sender = posting->sender;
    Offer *offer = table_get(&sender->by_ticket, TABLE_KEY(posting->ticket));
    EntryId id = entry_id_of(reply);

    remote_check(sender->remote, reply);
    sender->remote->figures.jobs_sent += id.time != 0;
    if (!offer)
        delete_entry(sender->remote, posting->stream, id);
    else if (id.time)
        offer->id = id;
    else
        start_over(sender, reply_error(reply) ? REFUSED_PAUSE_MS : POLL_MS);
    free(posting->stream);
    free(posting);
}

static bool encode_order(const Offer *offer, Buffer *output)
{
    const Job *job = offer->job;
    Order order = {.sender = offer->sender->remote->id, .ticket = offer->ticket};

    request_copy(&order.request, &job->request);
    order.request.explain = false;
    for (size_t i = 0; i < job->scanned_count; i++) {
        const File *file = job->files[i];
        order_add_file(&order, file->path, file->content ? content_digest(file->content) : NULL);
    }
    bool ok = order_encode(&order, output);
    order_free(&order);
    return ok;
}

static void post(Sender *sender, Offer *offer)
{
    Posting *posting = memory_zeroed(1, sizeof *posting);
    Buffer order = {};

    offer->ticket = ++sender->last_ticket;
    *posting = (Posting){sender, offer->ticket, string_copy(sender->stream)};
    if (encode_order(offer, &order) &&
        group_send_sealed(sender->group, on_posted, posting, "XADD %s NOMKSTREAM * order %b",
                          sender->stream, buffer_bytes(&order))) {
        table_put(&sender->by_ticket, TABLE_KEY(offer->ticket), offer);
        list_append(&sender->sent, &offer->link, offer);
    } else {
        farm_withdraw(offer);
        free(posting->stream);
        free(posting);
    }
    buffer_free(&order);
}

static bool upload_files(Sender *sender, const Job *job)
{
    bool are_there = true;

    for (size_t i = 0; i < job->scanned_count; i++)
        if (job->files[i]->content)
            are_there &= uploads_ensure(&sender->uploads, job->files[i]->content);
    return are_there;
}

/* Anything but a result hands the job back, to be compiled here. */
static void take_reply(Sender *sender, const Frame *frame)
{
    uint64_t ticket = json_count(frame->header, "ticket");
    Offer *offer = table_get(&sender->by_ticket, TABLE_KEY(ticket));
    Outcome outcome = {};

    if (json_flag(frame->header, "lacks_files"))
        uploads_forget(&sender->uploads);
    if (!offer)
        return;
    Job *job = offer->job;
    offer->id = (EntryId){};
    farm_withdraw(offer);
    if (strcmp(frame->type, "result") == 0 && outcome_decode(frame, job->scanned_count, &outcome))
        job_finish_remotely(job, &outcome);
    outcome_free(&outcome);
}

static void on_replies(void *context, const Reply *reply)
{
    Sender *sender = context;
    const Reply *values = reply_at(reply, 1);

    sender->is_listening = false;
    if (!remote_check(sender->remote, reply))
        start_over(sender, reply ? REFUSED_PAUSE_MS : POLL_MS);
    for (size_t i = 0; i < reply_count(values); i++) {
        Buffer contents = {};
        Frame frame;
        if (group_open(sender->group, sender->reply_list, reply_at(values, i), &contents) &&
            !frame_decode(buffer_bytes(&contents), &frame)) {
            take_reply(sender, &frame);
            frame_free(&frame);
        }
        buffer_free(&contents);
    }
    daemon_wake(sender->remote->daemon);
}

/* The window is what the farm has taken and as much again, so it finds the farm's size by itself.
 */
static void size_window(Sender *sender)
{
    size_t taken = 0;

    LIST_FOR_EACH (link, &sender->sent)
        taken += farm_has_taken(link->item);
    sender->window = taken + (taken > LEAST_BACKLOG ? taken : LEAST_BACKLOG);
}

/* Only farm daemons make the stream, so while there is none, no source leaves. */
static void on_polled(void *context, const Reply *groups)
{
    Sender *sender = context;
    const Reply *last = reply_field(reply_at(groups, 0), "last-delivered-id");

    sender->is_polling = false;
    if (!reply_is_error(groups, "ERR no such key"))
        remote_check(sender->remote, groups);
    if (!last || entry_id_is_before(entry_id_of(last), sender->last_taken)) {
        start_over(sender, last ? 0 : NO_FARM_POLL_MS);
        return;
    }
    sender->last_taken = entry_id_of(last);
    size_window(sender);
    daemon_wake(sender->remote->daemon);
}

static void follow_compiler(Sender *sender, const char *compiler)
{
    if (!compiler || (sender->compiler && strcmp(sender->compiler, compiler) == 0))
        return;
    start_over(sender, 0);
    string_replace(&sender->compiler, compiler);
    free(sender->stream);
    sender->stream = group_jobs_stream(sender->group, compiler);
}

static void fill_window(Sender *sender)
{
    for (Link *link = sender->waiting.last, *previous;
         link && sender->uploading.count + sender->sent.count < sender->window; link = previous) {
        Offer *offer = link->item;
        previous = link->previous;
        if (strcmp(offer->job->compiler, sender->compiler) != 0)
            farm_withdraw(offer);
        else if (!offer->job->connection->lane.held)
            list_append(&sender->uploading, link, offer);
    }
}

/* In how many milliseconds the queue will have been deep for long enough; UINT64_MAX if empty. */
static uint64_t time_until_worthwhile(const Sender *sender)
{
    const Offer *oldest = list_first(&sender->waiting);
    uint64_t due =
        oldest ? oldest->since_ms + sender->remote->daemon->config.redis.send_after_ms : 0;

    return !oldest ? UINT64_MAX : due > now_ms(sender) ? due - now_ms(sender) : 0;
}

static void poll_if_due(Sender *sender)
{
    if (!sender->is_polling && now_ms(sender) >= sender->next_poll_ms) {
        sender->next_poll_ms = now_ms(sender) + POLL_MS;
        sender->is_polling = redis_send(sender->remote->writes, on_polled, sender,
                                        "XINFO GROUPS %s", sender->stream);
    }
    timer_start(sender->timer, POLL_MS);
}

void sender_pump(Sender *sender)
{
    follow_compiler(sender, workers_identity(sender->remote->daemon));
    if (sender->uploads.was_refused)
        start_over(sender, REFUSED_PAUSE_MS);

    uint64_t delay = time_until_worthwhile(sender);
    if (delay && !sender->uploading.count && !sender->sent.count) {
        if (delay != UINT64_MAX)
            timer_start(sender->timer, delay);
        return;
    }
    poll_if_due(sender);
    if (sender->window && !sender->listener)
        sender->listener = remote_open_listener(sender->remote);
    if (!delay && redis_is_usable(sender->listener) && redis_is_usable(sender->remote->writes))
        fill_window(sender);
    for (Link *link = sender->uploading.first, *next; link; link = next) {
        Offer *offer = link->item;
        next = link->next;
        if (upload_files(sender, offer->job))
            post(sender, offer);
    }
    if (sender->sent.count && !sender->is_listening)
        sender->is_listening =
            redis_send(sender->listener, on_replies, sender, "BLMPOP %u 1 %s LEFT COUNT %u",
                       REDIS_BLOCK_MS / 1000, sender->reply_list, REPLIES_AT_ONCE);
}

static void on_timer(void *owner)
{
    daemon_wake(((Sender *)owner)->remote->daemon);
}

static Sender *sender_new(RemoteGroup *group, const char *compiler)
{
    Sender *sender = memory_zeroed(1, sizeof *sender);

    *sender = (Sender){
        .group = group,
        .remote = group->remote,
        .reply_list = group_reply_list(group, &group->remote->id),
        .uploads.group = group,
        .timer = timer_new(&group->remote->daemon->loop, on_timer, sender),
    };
    follow_compiler(sender, compiler);
    return sender;
}

static bool can_travel(const Job *job)
{
    size_t bytes = 0;

    for (size_t i = 0; i < job->scanned_count; i++) {
        const File *file = job->files[i];
        if (file->state != FILE_FOUND && file->state != FILE_MISSING)
            return false;
        bytes += file->content ? content_bytes(file->content).size : 0;
    }
    return bytes <= MOST_JOB_BYTES;
}

Offer *farm_offer(RemoteGroup *group, Job *job)
{
    if (!group || !group->may_send_source || group->remote->daemon->is_stopping || !can_travel(job))
        return NULL;
    if (!group->sender)
        group->sender = sender_new(group, job->compiler);

    Offer *offer = memory_zeroed(1, sizeof *offer);
    *offer = (Offer){.sender = group->sender, .job = job, .since_ms = now_ms(group->sender)};
    list_append(&group->sender->waiting, &offer->link, offer);
    return offer;
}

void sender_stop(Sender *sender)
{
    if (!sender->timer)
        return;
    start_over(sender, 0);
    while (sender->waiting.count)
        farm_withdraw(list_first(&sender->waiting));
    redis_close(sender->listener);
    timer_free(sender->timer);
    sender->timer = NULL;
}

void sender_free(Sender *sender)
{
    uploads_free(&sender->uploads);
    table_free(&sender->by_ticket, NULL);
    free(sender->reply_list);
    free(sender->compiler);
    free(sender->stream);
    free(sender);
}
