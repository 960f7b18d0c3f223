/* A group's names on the server, and its signature on what lies under them. */

#include "daemon/remote/internal.h"

#include <sodium/utils.h>

char *group_name_of(const RemoteGroup *group, const char *kind, const Digest *digest)
{
    char hex[2 * sizeof *digest + 1];

    sodium_bin2hex(hex, sizeof hex, digest->bytes, sizeof *digest);
    return string_format("shadercd:%s:%s:%s", group->name, kind, hex);
}

char *group_jobs_stream(const RemoteGroup *group, const char *compiler)
{
    Digest digest = digest_of(bytes_of_string(compiler));

    return group_name_of(group, "streams:jobs", &digest);
}

char *group_reply_list(const RemoteGroup *group, const Digest *sender)
{
    return group_name_of(group, "streams:replies", sender);
}

bool group_open(const RemoteGroup *group, const char *name, const Reply *value, Buffer *contents)
{
    Bytes sealed = reply_bytes(value);

    if (!sealed.data)
        return false;
    if (envelope_open(&group->key, name, sealed, contents))
        return true;
    remote_note_trouble(
        group->remote, "a value is damaged, or not signed with the key of group '%s'", group->name);
    return false;
}

bool group_send_sealed(const RemoteGroup *group, RedisCallback *done, void *context,
                       const char *format, const char *name, Bytes contents)
{
    Buffer sealed = {};
    bool ok =
        envelope_seal(&group->key, name, contents, &sealed) &&
        redis_send(group->remote->writes, done, context, format, name, sealed.data, sealed.size);

    buffer_free(&sealed);
    return ok;
}
