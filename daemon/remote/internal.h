/* What the files of this folder share. settings.c makes a Remote, remote.c runs it, cache.c is the
 * shared cache, sender.c gives jobs to the farm, and taker.c works for it.
 *
 * Every name on the server is shadercd:GROUP:KIND:..., so that its ACLs can tell them apart. */
#pragma once

#include "daemon/daemon.h"
#include "daemon/remote/envelope.h"
#include "daemon/remote/redis.h"

typedef struct Sender Sender;
typedef struct Taker Taker;

struct RemoteGroup {
    Remote *remote;
    char *name;
    char *trust_group; /* the local one that it serves, as a connection has it */
    GroupKey key;
    bool may_write, may_send_source;
    Sender *sender; /* made for the first offer */
    Taker *taker;   /* only in a farm daemon */
};

struct Remote {
    Server server;
    RemoteGroup *groups;
    size_t group_count;
    bool is_farm;
    Digest id;        /* random: this daemon's name on the server */
    StringList files; /* that the settings came from */
    uint64_t files_stamp;

    Daemon *daemon;
    /* Two connections, so that no look-up waits behind a write. `writes` is NULL if none may. */
    Redis *reads, *writes;
    RemoteFigures figures;
    char *trouble; /* the last that there was, as a warning */
    uint64_t trouble_time;
    bool trouble_is_news;

    List awaited; /* look-ups that are not yet overdue, the oldest first */
    Timer *overdue_timer;
    bool is_slow;
    size_t sealing_bytes;
    Timer *flush_timer;
    uint64_t flush_end_ms;
};

/* Counts an error, and warns of it unless it is part of a spell that was warned of. */
PRINTF_LIKE(2, 3) void remote_note_trouble(Remote *remote, const char *format, ...);
/* False for a lost connection, and for an error, which it notes. */
bool remote_check(Remote *remote, const Reply *reply);
/* A callback for commands whose reply needs only that check. Its context is the Remote. */
RedisCallback remote_on_reply;

/* Another connection, for blocking commands. */
Redis *remote_open_listener(Remote *remote);

/* The caller frees these. */
char *group_name_of(const RemoteGroup *group, const char *kind, const Digest *digest);
char *group_jobs_stream(const RemoteGroup *group, const char *compiler);
char *group_reply_list(const RemoteGroup *group, const Digest *sender);

/* As envelope_open, for a reply that may be nil. Notes a value that is there but wrong. */
bool group_open(const RemoteGroup *group, const char *name, const Reply *value, Buffer *contents);
/* Sends a command whose format has a %s for the name, and then a %b for the sealed contents. */
bool group_send_sealed(const RemoteGroup *group, RedisCallback *done, void *context,
                       const char *format, const char *name, Bytes contents);

void lookups_start(Remote *remote);

void sender_pump(Sender *sender);
/* Takes back all that it has sent, and stops. Free it once `writes` is closed. */
void sender_stop(Sender *sender);
void sender_free(Sender *sender);

Taker *taker_new(RemoteGroup *group);
void taker_pump(Taker *taker);
/* Hands back all that it has taken, and stops. Free it once both connections are closed. */
void taker_stop(Taker *taker);
void taker_free(Taker *taker);
