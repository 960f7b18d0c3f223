#include "tests/fuzz/stand_ins.h"

#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/daemon.h"
#include "daemon/listener.h"
#include "daemon/log.h"
#include "tests/fuzz/fuzz.h"

STAND_IN(listener_open);
STAND_IN(listener_start);
STAND_IN(listener_is_unlinked);
STAND_IN(listener_close);
STAND_IN(log_event);
STAND_IN(pool_start);
STAND_IN(pool_retire);
STAND_IN(pool_description);
STAND_IN(pool_template_count);
STAND_IN(pool_has_toolchain);
STAND_IN(pool_run);
STAND_IN(run_send);
STAND_IN(run_end);
STAND_IN(store_open);
STAND_IN(store_close);
STAND_IN(store_resize);
STAND_IN(store_get);
STAND_IN(store_put);
STAND_IN(store_measure);
STAND_IN(store_abandon);

enum {
    CLIENTS = 2,
    WORKERS = 2
};

struct Run {
    Link link;
    const RunEvents *events;
    void *owner;
};

struct StoreTask {
    Link link;
    StoreAnswer answer;
    StoreCallback *done;
    void *owner;
};

/* It also serves as the handle of the listener, the pool and the store. */
static struct World {
    bool (*step)(void *context);
    void *context;
    uv_idle_t turn;
    Daemon *daemon;
    const PoolEvents *pool_events; /* until the pool has said that it is ready */
    cJSON *description;
    void (*accepted)(void *owner, int descriptor);
    void *acceptor;
    int clients[CLIENTS]; /* 0 where there is none */
    List runs, tasks;
    Table stored;
    Bytes planted;
} world;

void __wrap_log_event(const char *level, const char *event, ...)
{
}

Listener *__wrap_listener_open(uv_loop_t *loop, const char *path, bool is_public, bool *is_taken,
                               Buffer *error)
{
    return (Listener *)&world;
}

void __wrap_listener_start(Listener *listener, void (*accepted)(void *owner, int descriptor),
                           void *owner)
{
    world.accepted = accepted;
    world.acceptor = owner;
}

bool __wrap_listener_is_unlinked(const Listener *listener)
{
    return false;
}

void __wrap_listener_close(Listener *listener)
{
    world.accepted = NULL;
}

void client_says(unsigned number, Bytes bytes)
{
    int *client = &world.clients[number % CLIENTS], pair[2];

    if (!*client && world.accepted) {
        REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair) == 0);
        *client = pair[0];
        world.accepted(world.acceptor, pair[1]);
    }
    if (*client && send(*client, bytes.data, bytes.size, 0) < 0)
        client_leaves(number);
}

void client_leaves(unsigned number)
{
    int *client = &world.clients[number % CLIENTS];

    if (*client)
        close(*client);
    *client = 0;
}

static Run *run_at(unsigned number)
{
    Link *link = number % WORKERS ? world.runs.last : world.runs.first;

    return link ? link->item : NULL;
}

void worker_says(unsigned number, const Frame *frame)
{
    Run *run = run_at(number);

    if (run)
        run->events->frame(run->owner, frame);
}

void worker_fails(unsigned number, RunFailure failure)
{
    Run *run = run_at(number);

    if (run)
        run->events->failed(run->owner, failure, &(Result){.status = STATUS_CRASHED});
}

Run *__wrap_pool_run(Pool *pool, const Request *dialect, const char *tenant,
                     const RunEvents *events, void *owner)
{
    Run *run = memory_zeroed(1, sizeof *run);

    *run = (Run){.events = events, .owner = owner};
    list_append(&world.runs, &run->link, run);
    return run;
}

void __wrap_run_send(Run *run, Buffer *frame)
{
    REQUIRE(run->link.list);
    buffer_free(frame);
}

void __wrap_run_end(Run *run)
{
    list_remove(&run->link);
    free(run);
}

static void free_value(void *value)
{
    if (value)
        buffer_free(value);
    free(value);
}

Store *__wrap_store_open(uv_loop_t *loop, const char *directory, uint64_t most_bytes)
{
    return (Store *)&world;
}

void __wrap_store_close(Store *store)
{
    while (world.tasks.count)
        __wrap_store_abandon(list_first(&world.tasks));
    table_free(&world.stored, free_value);
}

void __wrap_store_resize(Store *store, uint64_t most_bytes)
{
}

void store_plant(Bytes value)
{
    world.planted = value;
}

StoreTask *__wrap_store_measure(Store *store, bool clear_first, StoreCallback *done, void *owner)
{
    StoreTask *task = memory_zeroed(1, sizeof *task);

    *task = (StoreTask){.done = done, .owner = owner};
    list_append(&world.tasks, &task->link, task);
    return task;
}

StoreTask *__wrap_store_get(Store *store, const Digest *keys, size_t count, StoreCallback *done,
                            void *owner)
{
    StoreTask *task = __wrap_store_measure(store, false, done, owner);
    const Buffer *value = NULL;

    REQUIRE(count && count <= STORE_MOST_KEYS);
    for (size_t i = 0; i < count && !value; i++) {
        task->answer.index = i;
        value = table_get(&world.stored, TABLE_KEY(keys[i]));
    }
    task->answer.found = value || world.planted.data;
    if (task->answer.found)
        buffer_append_bytes(&task->answer.value, value ? buffer_bytes(value) : world.planted);
    if (!value)
        world.planted = (Bytes){};
    return task;
}

void __wrap_store_put(Store *store, const Digest *key, Buffer *value)
{
    Buffer *kept = memory_zeroed(1, sizeof *kept);

    *kept = *value;
    *value = (Buffer){};
    free_value(table_put(&world.stored, TABLE_KEY(*key), kept));
}

void __wrap_store_abandon(StoreTask *task)
{
    list_remove(&task->link);
    buffer_free(&task->answer.value);
    free(task);
}

static void on_turn(uv_idle_t *turn)
{
    StoreTask *task = list_pop(&world.tasks);

    if (task) {
        task->done(task->owner, &task->answer);
        __wrap_store_abandon(task);
    }
    if (world.pool_events) {
        world.pool_events->ready(world.daemon, (Pool *)&world);
        world.pool_events = NULL;
    } else if (!world.step(world.context)) {
        for (unsigned i = 0; i < CLIENTS; i++)
            client_leaves(i);
        worker_fails(0, RUN_FAILED);
        daemon_stop(world.daemon);
    }
    /* Its pauses go by the clock, and an input should do the same each time. */
    world.daemon->is_backing_off = false;
}

Pool *__wrap_pool_start(uv_loop_t *loop, const Config *config, const PoolEvents *events,
                        void *owner, Buffer *error)
{
    if (world.daemon) {
        buffer_append_string(error, "there is only one stand-in pool");
        return NULL;
    }
    world.daemon = owner;
    world.pool_events = events;
    world.description = cJSON_Parse("{\"identity\": \"stand-in\", \"passes\": []}");
    uv_idle_init(loop, &world.turn);
    uv_idle_start(&world.turn, on_turn);
    return (Pool *)&world;
}

void __wrap_pool_retire(Pool *pool)
{
    uv_close((uv_handle_t *)&world.turn, NULL);
    cJSON_Delete(world.description);
}

const cJSON *__wrap_pool_description(const Pool *pool)
{
    return world.description;
}

size_t __wrap_pool_template_count(const Pool *pool)
{
    return 0;
}

bool __wrap_pool_has_toolchain(const Pool *pool, size_t index, uint64_t stamp)
{
    return stamp == 1;
}

static void on_ready(const char *socket_path)
{
}

void stand_ins_run_daemon(bool (*step)(void *context), void *context)
{
    Buffer error = {};
    Config config;

    signal(SIGPIPE, SIG_IGN);
    world = (struct World){.step = step, .context = context};
    REQUIRE(config_load(NULL, &config, &error));
    config.workers = WORKERS;
    string_replace(&config.cache_directory, "nowhere");
    REQUIRE(daemon_run(&(DaemonSetup){.socket_path = "nowhere", .on_ready = on_ready}, &config) ==
            0);
    REQUIRE(!world.runs.count);
    for (unsigned i = 0; i < CLIENTS; i++)
        client_leaves(i);
    /* Or whatever the daemon leaked would still count as reachable. */
    world = (struct World){};
}
