#include "daemon/remote/uploads.h"

#define LIFE_SECONDS "3600"

enum {
    TRUSTED_MS = 1800 * 1000, /* half of that */
    MOST_REMEMBERED = 1 << 16
};

typedef struct {
    Uploads *uploads;
    Content *content; /* only while the server is being asked */
    uint64_t trusted_until_ms;
} Upload;

static void on_stored(void *context, const Reply *reply)
{
    Uploads *uploads = context;

    uploads->was_refused |= !remote_check(uploads->group->remote, reply);
}

static void on_renewed(void *context, const Reply *reply)
{
    Upload *upload = context;
    Uploads *uploads = upload->uploads;
    Remote *remote = uploads->group->remote;
    char *name = group_name_of(uploads->group, "sources", content_digest(upload->content));

    if (remote_check(remote, reply) &&
        (reply->integer ||
         group_send_sealed(uploads->group, on_stored, uploads, "SET %s %b EX " LIFE_SECONDS, name,
                           content_bytes(upload->content))))
        upload->trusted_until_ms = uv_now(&remote->daemon->loop) + TRUSTED_MS;
    else
        uploads->was_refused = true;
    content_release(upload->content);
    upload->content = NULL;
    daemon_wake(remote->daemon);
    free(name);
}

bool uploads_ensure(Uploads *uploads, Content *content)
{
    Remote *remote = uploads->group->remote;
    const Digest *digest = content_digest(content);
    Upload *upload = table_get(&uploads->by_digest, TABLE_KEY(*digest));

    if (!upload) {
        if (uploads->by_digest.count >= MOST_REMEMBERED)
            uploads_forget(uploads);
        upload = memory_zeroed(1, sizeof *upload);
        upload->uploads = uploads;
        table_put(&uploads->by_digest, TABLE_KEY(*digest), upload);
    }
    if (upload->content || uv_now(&remote->daemon->loop) < upload->trusted_until_ms)
        return !upload->content;

    /* Another daemon may have sent it. This finds out, and keeps it there if so. */
    char *name = group_name_of(uploads->group, "sources", digest);
    if (redis_send(remote->writes, on_renewed, upload, "EXPIRE %s " LIFE_SECONDS, name))
        upload->content = content_retain(content);
    free(name);
    return false;
}

static bool free_if_settled(void *value, void *context)
{
    bool is_settled = !((Upload *)value)->content;

    if (is_settled)
        free(value);
    return is_settled;
}

void uploads_forget(Uploads *uploads)
{
    table_sweep(&uploads->by_digest, free_if_settled, NULL);
}

void uploads_free(Uploads *uploads)
{
    table_free(&uploads->by_digest, free);
}
