#include "daemon/remote/redis.h"

#include <string.h>

#include "daemon/timer.h"
#include "support/list.h"

enum {
    FIRST_PAUSE_MS = 100,
    MOST_DOUBLINGS = 6,
    STEADY_MS = 1000, /* a connection that lasted this long was a success */
    MOST_CALLS = 1 << 16,
    MOST_UNSENT_BYTES = 128 << 20
};

typedef enum {
    STATE_STARTING, /* commands are held until the login has succeeded */
    STATE_READY,
    STATE_DOWN, /* commands are refused, also during further attempts */
} State;

typedef struct {
    Link link;
    RedisCallback *done;
    void *context;
} Call;

struct Redis {
    uv_loop_t *loop;
    const Server *server;
    unsigned patience_ms;
    const RedisEvents *events;
    void *owner;
    State state;
    Wire *wire; /* NULL between attempts */
    ReplyReader *reader;
    Timer *timer; /* the deadline while there is a wire, and else the pause */
    unsigned attempts, failures, login_replies_due;
    uint64_t ready_time, sent_bytes;
    Buffer held;
    List calls;
};

/* Frees the command, which is as hiredis's formatters give it. */
static void transmit(Redis *redis, bool may_go, char *command, int size)
{
    if (size < 0)
        abort();
    if (may_go)
        wire_send(redis->wire, (Bytes){command, (size_t)size});
    else
        buffer_append(&redis->held, command, (size_t)size);
    redisFreeCommand(command);
}

static void send_login(Redis *redis, const char *format, ...)
{
    char *command = NULL;
    va_list arguments;

    va_start(arguments, format);
    int size = redisvFormatCommand(&command, format, arguments);
    va_end(arguments);
    transmit(redis, true, command, size);
    redis->login_replies_due++;
}

static void on_received(void *owner, Bytes bytes);
static void on_failed(void *owner, const char *cause);

static void begin_attempt(Redis *redis)
{
    static const WireEvents events = {on_received, on_failed};
    const ServerUrl *url = &redis->server->url;

    redis->wire = wire_open(redis->loop, redis->server, redis->attempts, &events, redis);
    redis->reader = reply_reader_new();
    redis->sent_bytes = redis->login_replies_due = 0;
    if (url->user)
        send_login(redis, "AUTH %s %s", url->user, url->password ? url->password : "");
    else if (url->password)
        send_login(redis, "AUTH %s", url->password);
    if (url->database)
        send_login(redis, "SELECT %u", url->database);
    send_login(redis, "PING");
    timer_start(redis->timer, redis->server->timeout_ms);
}

static void end_attempt(Redis *redis)
{
    if (redis->wire)
        wire_close(redis->wire);
    reply_reader_free(redis->reader);
    buffer_free(&redis->held);
    redis->wire = NULL;
    redis->reader = NULL;
    redis->state = STATE_DOWN;
}

static void answer_first_call(Redis *redis, const Reply *reply)
{
    Call *call = list_pop(&redis->calls);

    if (call->done)
        call->done(call->context, reply);
    free(call);
}

static void on_failed(void *owner, const char *cause)
{
    Redis *redis = owner;
    bool was_ready = redis->state == STATE_READY;
    bool was_steady = was_ready && uv_now(redis->loop) - redis->ready_time >= STEADY_MS;

    end_attempt(redis);
    redis->attempts += !was_ready;
    if (was_steady)
        redis->failures = 0;
    /* Servers and proxies close idle connections, which is no trouble yet. */
    if (was_steady && !redis->calls.count) {
        redis->state = STATE_STARTING;
        begin_attempt(redis);
        return;
    }
    timer_start(redis->timer, (uint64_t)FIRST_PAUSE_MS << redis->failures);
    redis->failures += redis->failures < MOST_DOUBLINGS;
    redis->events->lost(redis->owner, cause);
    while (redis->calls.count)
        answer_first_call(redis, NULL);
}

/* Only the error's code is shown: a server that does not know AUTH quotes its arguments. */
static void fail_login(Redis *redis, const char *error)
{
    const char *advice = string_starts_with(error, "NOAUTH")      ? "it needs a password"
                         : string_starts_with(error, "WRONGPASS") ? "wrong user or password"
                         : string_starts_with(error, "LOADING")   ? "it is still loading its data"
                         : string_starts_with(error, "NOPERM")
                             ? "the user needs +ping, and +select for a database"
                             : "check the URL's user, password and database";
    char *cause = string_format("it refused the login (%.*s): %s",
                                (int)strspn(error, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"), error, advice);

    on_failed(redis, cause);
    free(cause);
}

static void take_login_reply(Redis *redis, const Reply *reply)
{
    if (reply_error(reply)) {
        fail_login(redis, reply_error(reply));
    } else if (!--redis->login_replies_due) {
        redis->state = STATE_READY;
        redis->ready_time = uv_now(redis->loop);
        wire_send(redis->wire, buffer_bytes(&redis->held));
        buffer_free(&redis->held);
        redis->events->ready(redis->owner);
    }
}

static void on_received(void *owner, Bytes bytes)
{
    Redis *redis = owner;
    Reply *reply;

    reply_reader_feed(redis->reader, bytes);
    while (redis->wire) {
        if (!reply_reader_next(redis->reader, &reply)) {
            on_failed(redis, "its reply is malformed or too large; is it a Redis server?");
            return;
        }
        if (!reply)
            break;
        if (redis->login_replies_due)
            take_login_reply(redis, reply);
        else if (redis->calls.count)
            answer_first_call(redis, reply);
        freeReplyObject(reply);
    }
    if (redis->state == STATE_READY)
        timer_start(redis->timer, redis->patience_ms);
}

/* A large value may take longer than the timeout to leave. */
static bool is_still_sending(Redis *redis)
{
    uint64_t before = redis->sent_bytes;

    redis->sent_bytes = wire_sent_bytes(redis->wire);
    return wire_unsent_bytes(redis->wire) && redis->sent_bytes > before;
}

static void on_timer(void *owner)
{
    Redis *redis = owner;

    if (!redis->wire) {
        begin_attempt(redis);
    } else if (redis->state == STATE_READY && is_still_sending(redis)) {
        timer_start(redis->timer, redis->patience_ms);
    } else if (redis->state != STATE_READY || redis->calls.count) {
        char *cause = string_format("it did not answer within %u ms (redis.timeout_ms)",
                                    redis->server->timeout_ms);
        on_failed(redis, cause);
        free(cause);
    }
}

Redis *redis_open(uv_loop_t *loop, const Server *server, bool is_for_blocking,
                  const RedisEvents *events, void *owner)
{
    Redis *redis = memory_zeroed(1, sizeof *redis);

    *redis = (Redis){
        .loop = loop,
        .server = server,
        .patience_ms = server->timeout_ms + (is_for_blocking ? REDIS_BLOCK_MS : 0),
        .events = events,
        .owner = owner,
        .timer = timer_new(loop, on_timer, redis),
    };
    begin_attempt(redis);
    return redis;
}

void redis_close(Redis *redis)
{
    if (!redis)
        return;
    end_attempt(redis);
    while (redis->calls.count)
        answer_first_call(redis, NULL);
    timer_free(redis->timer);
    free(redis);
}

bool redis_is_ready(const Redis *redis)
{
    return redis && redis->state == STATE_READY;
}

bool redis_is_usable(const Redis *redis)
{
    return redis && redis->state != STATE_DOWN && redis->calls.count < MOST_CALLS &&
           redis->held.size + wire_unsent_bytes(redis->wire) < MOST_UNSENT_BYTES;
}

bool redis_is_idle(const Redis *redis)
{
    return !redis || !redis->calls.count;
}

static void add_call(Redis *redis, RedisCallback *done, void *context, char *command, int size)
{
    Call *call = memory_zeroed(1, sizeof *call);

    *call = (Call){.done = done, .context = context};
    if (redis->state == STATE_READY && !redis->calls.count)
        timer_start(redis->timer, redis->patience_ms);
    list_append(&redis->calls, &call->link, call);
    transmit(redis, redis->state == STATE_READY, command, size);
}

bool redis_send(Redis *redis, RedisCallback *done, void *context, const char *format, ...)
{
    char *command = NULL;
    va_list arguments;

    if (!redis_is_usable(redis))
        return false;
    va_start(arguments, format);
    int size = redisvFormatCommand(&command, format, arguments);
    va_end(arguments);
    add_call(redis, done, context, command, size);
    return true;
}

bool redis_send_words(Redis *redis, RedisCallback *done, void *context, const StringList *words)
{
    char *command = NULL;

    if (!redis_is_usable(redis))
        return false;
    int size =
        redisFormatCommandArgv(&command, (int)words->count, (const char **)words->items, NULL);
    add_call(redis, done, context, command, size);
    return true;
}
