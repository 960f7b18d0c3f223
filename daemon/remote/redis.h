/* A connection to the server that mends itself. It logs in, pipelines commands, gives up on a
 * server that stays silent, and tries again with growing pauses. No callback comes from within a
 * call. */
#pragma once

#include "daemon/remote/reply.h"
#include "daemon/remote/wire.h"
#include "support/string_list.h"

enum {
    REDIS_BLOCK_MS = 1000 /* the longest that a blocking command may be told to wait */
};

typedef struct Redis Redis;

typedef struct {
    void (*ready)(void *owner);
    /* After each attempt that fails too. */
    void (*lost)(void *owner, const char *cause);
} RedisEvents;

/* `reply` is NULL when the connection was lost or closed first. It comes exactly once. */
typedef void RedisCallback(void *context, const Reply *reply);

/* It borrows `server`. A connection for blocking commands must be used for no others. */
Redis *redis_open(uv_loop_t *loop, const Server *server, bool is_for_blocking,
                  const RedisEvents *events, void *owner);
/* Accepts NULL. Not from within one of its own callbacks. */
void redis_close(Redis *redis);

/* These three accept NULL. */
bool redis_is_ready(const Redis *redis);
/* Whether it takes commands: it is ready or on its first attempt, and not too far behind. */
bool redis_is_usable(const Redis *redis);
bool redis_is_idle(const Redis *redis);

/* The format is hiredis's: %s and %b each stay within one argument. False, with no callback, when
 * the connection is not usable. `done` may be NULL. */
bool redis_send(Redis *redis, RedisCallback *done, void *context, const char *format, ...);
bool redis_send_words(Redis *redis, RedisCallback *done, void *context, const StringList *words);
