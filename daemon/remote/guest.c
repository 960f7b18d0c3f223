#include "daemon/remote/guest.h"

#include "daemon/job.h"
#include "daemon/pressure.h"
#include "daemon/remote/order.h"
#include "daemon/remote/stream.h"

enum {
    MOST_SOURCE_BYTES_KEPT = 64 << 20
};

struct Guest {
    Lodging *lodging;
    void *owner; /* NULL once cancelled */
    Order order;
    Scope *scope;
    File **files;     /* one for each of the order's paths */
    StringList fetch; /* the MGET, until its reply has come */
    size_t *fetched;  /* the file that each of its keys is for */
    Job *job;
};

static void release_content(void *content)
{
    content_release(content);
}

void lodging_forget_sources(Lodging *lodging)
{
    table_free(&lodging->sources, release_content);
    lodging->source_bytes = 0;
}

static void guest_free(Guest *guest)
{
    for (size_t i = 0; i < guest->order.paths.count; i++)
        file_release(guest->files[i]);
    scope_release(guest->scope);
    pressure_account(guest->lodging->connection);
    order_free(&guest->order);
    string_list_free(&guest->fetch);
    free(guest->files);
    free(guest->fetched);
    free(guest);
}

static void end(Guest *guest)
{
    guest->lodging->ended(guest->owner);
    guest_free(guest);
}

static bool send_reply(const Guest *guest, const Buffer *frame)
{
    const RemoteGroup *group = guest->lodging->group;
    Remote *remote = group->remote;
    char *list = group_reply_list(group, &guest->order.sender);
    bool ok =
        group_send_sealed(group, remote_on_reply, remote, "RPUSH %s %b", list, buffer_bytes(frame));

    redis_send(remote->writes, remote_on_reply, remote, "EXPIRE %s " STREAM_LIFE_SECONDS, list);
    free(list);
    return ok;
}

static cJSON *reply_header(const Guest *guest, const char *type)
{
    cJSON *header = header_new(type);

    json_put_count(header, "ticket", guest->order.ticket);
    return header;
}

static void send_back(const Guest *guest, bool lacks_files)
{
    cJSON *header = reply_header(guest, "returned");
    Buffer frame = {};

    json_put_flag(header, "lacks_files", lacks_files);
    frame_encode(&frame, header, NULL, 0);
    send_reply(guest, &frame);
    buffer_free(&frame);
}

/* The sender knows the files by their places in the order. */
static bool renumber_reads(const Guest *guest, const Outcome *outcome, size_t *reads)
{
    for (size_t i = 0; i < outcome->read_count; i++) {
        while (guest->files[reads[i]] != guest->job->files[outcome->reads[i]])
            if (++reads[i] == guest->order.paths.count)
                return false;
    }
    return true;
}

/* A crash, a limit or a file that we lack says nothing of how the job would go at its sender. */
static void on_answered(void *owner, const Outcome *outcome)
{
    Guest *guest = owner;
    Outcome renumbered = *outcome;
    Buffer frame = {};

    renumbered.reads = memory_zeroed(outcome->read_count, sizeof *renumbered.reads);
    if (!outcome_is_verdict(outcome) || !renumber_reads(guest, outcome, renumbered.reads) ||
        !outcome_encode(&frame, reply_header(guest, "result"), &renumbered) ||
        !send_reply(guest, &frame))
        send_back(guest, false);
    free(renumbered.reads);
    buffer_free(&frame);
    end(guest);
}

static void submit(Guest *guest)
{
    Lodging *lodging = guest->lodging;
    Request request;

    request_copy(&request, &guest->order.request);
    guest->job = job_submit(lodging->connection, ++lodging->last_job_id, &request,
                            scope_retain(guest->scope));
    guest->job->answer = on_answered;
    guest->job->answer_owner = guest;
}

static void keep_source(Lodging *lodging, Content *content)
{
    const Digest *digest = content_digest(content);

    if (lodging->source_bytes > MOST_SOURCE_BYTES_KEPT)
        lodging_forget_sources(lodging);
    if (table_get(&lodging->sources, TABLE_KEY(*digest)))
        return;
    table_put(&lodging->sources, TABLE_KEY(*digest), content_retain(content));
    lodging->source_bytes += content_bytes(content).size;
}

/* The signature covers the name, and the name is the digest that the sender gave it. */
static bool take_source(Guest *guest, File *file, const char *name, const Reply *value)
{
    Lodging *lodging = guest->lodging;
    Remote *remote = lodging->group->remote;
    Buffer bytes = {};
    bool ok = group_open(lodging->group, name, value, &bytes);

    if (ok && !file_is_settled(file)) {
        file_settle(file, FILE_FOUND,
                    content_intern(&remote->daemon->contents, lodging->connection->group,
                                   buffer_bytes(&bytes)),
                    NULL);
        keep_source(lodging, file->content);
    } else if (!ok && reply_bytes(value).data) {
        /* While a damaged copy is there, no sender would upload a good one. */
        redis_send(remote->writes, remote_on_reply, remote, "DEL %s", name);
    }
    buffer_free(&bytes);
    return ok;
}

static void on_sources(void *context, const Reply *values)
{
    Guest *guest = context;
    bool ok = true;

    if (!guest->owner) {
        guest_free(guest);
        return;
    }
    remote_check(guest->lodging->group->remote, values);
    for (size_t i = 1; i < guest->fetch.count; i++)
        ok &= take_source(guest, guest->files[guest->fetched[i]], guest->fetch.items[i],
                          reply_at(values, i - 1));
    string_list_free(&guest->fetch);
    if (ok) {
        submit(guest);
    } else {
        send_back(guest, true);
        end(guest);
    }
}

static void gather_file(Guest *guest, size_t index)
{
    const Digest *digest = order_digest(&guest->order, index);
    Content *kept = digest ? table_get(&guest->lodging->sources, TABLE_KEY(*digest)) : NULL;
    File *file = guest->files[index] = scope_hold(guest->scope, guest->order.paths.items[index]);

    if (file_is_settled(file))
        return;
    if (!digest) {
        file_settle(file, FILE_MISSING, NULL, NULL);
    } else if (kept) {
        file_settle(file, FILE_FOUND, content_retain(kept), NULL);
    } else {
        guest->fetched[guest->fetch.count] = index;
        string_list_adopt(&guest->fetch, group_name_of(guest->lodging->group, "sources", digest));
    }
}

Guest *guest_start(Lodging *lodging, Bytes order, void *owner)
{
    Redis *reads = lodging->group->remote->reads;
    Guest *guest = memory_zeroed(1, sizeof *guest);

    if (!order_decode(order, &guest->order) || !redis_is_usable(reads)) {
        order_free(&guest->order);
        free(guest);
        return NULL;
    }
    size_t count = guest->order.paths.count;
    guest->lodging = lodging;
    guest->owner = owner;
    guest->scope = scope_new(0, &lodging->connection->held_bytes);
    guest->files = memory_zeroed(count, sizeof *guest->files);
    guest->fetched = memory_zeroed(count + 1, sizeof *guest->fetched);
    string_list_add(&guest->fetch, "MGET");
    for (size_t i = 0; i < count; i++)
        gather_file(guest, i);
    if (guest->fetch.count > 1)
        redis_send_words(reads, on_sources, guest, &guest->fetch);
    else
        submit(guest);
    return guest;
}

void guest_cancel(Guest *guest, bool hand_back)
{
    if (hand_back)
        send_back(guest, false);
    guest->owner = NULL;
    if (guest->job) {
        job_cancel(guest->job);
        guest_free(guest);
    }
}
