#include "daemon/cache/store.h"

#include <string.h>

#include "daemon/timer.h"
#include "support/list.h"

enum {
    MOST_QUEUED_BYTES = 128 << 20,
    USE_DELAY_NANOSECONDS = 500000000
};

typedef enum {
    TASK_GET,
    TASK_PUT,
    TASK_MEASURE,
    TASK_CLEAR,
    TASK_RESIZE,
} TaskKind;

struct StoreTask {
    Link link;
    TaskKind kind;
    Digest keys[STORE_MOST_KEYS];
    size_t key_count;
    uint64_t most_bytes;
    StoreAnswer answer;
    StoreCallback *done; /* the loop's alone */
    void *owner;
};

struct Store {
    uv_async_t wake_loop;
    uv_thread_t thread;
    Database *database;  /* the thread's alone */
    size_t queued_bytes; /* the loop's alone */

    uv_mutex_t lock; /* over the rest */
    uv_cond_t has_work;
    List queued, finished;
    bool closing;
};

static void perform(Database *database, StoreTask *task)
{
    StoreAnswer *answer = &task->answer;

    if (task->kind == TASK_PUT)
        database_put(database, &task->keys[0], buffer_bytes(&answer->value));
    for (size_t i = 0; task->kind == TASK_GET && i < task->key_count && !answer->found; i++) {
        answer->index = i;
        answer->found = database_get(database, &task->keys[i], &answer->value);
    }
    if (task->kind == TASK_RESIZE)
        database_resize(database, task->most_bytes);
    if (task->kind == TASK_CLEAR)
        database_clear(database);
    if (task->kind == TASK_CLEAR || task->kind == TASK_MEASURE)
        answer->usage = database_usage(database);
}

/* Returns NULL when it is time to flush. Called and left with the lock held. */
static StoreTask *wait_for_task(Store *store)
{
    while (!store->queued.count && !store->closing) {
        if (!database_has_unwritten_uses(store->database))
            uv_cond_wait(&store->has_work, &store->lock);
        else if (uv_cond_timedwait(&store->has_work, &store->lock, USE_DELAY_NANOSECONDS))
            return NULL;
    }
    return list_pop(&store->queued);
}

static void serve(void *argument)
{
    enum {
        MOST_TASKS_PER_COMMIT = 256
    };
    Store *store = argument;

    uv_mutex_lock(&store->lock);
    while (!store->closing || store->queued.count) {
        StoreTask *task = wait_for_task(store);
        bool is_idle = !task;
        for (int count = 1; task;
             task = count++ < MOST_TASKS_PER_COMMIT ? list_pop(&store->queued) : NULL) {
            uv_mutex_unlock(&store->lock);
            perform(store->database, task);
            uv_mutex_lock(&store->lock);
            list_append(&store->finished, &task->link, task);
            uv_async_send(&store->wake_loop);
        }
        uv_mutex_unlock(&store->lock);
        database_flush(store->database, is_idle);
        uv_mutex_lock(&store->lock);
    }
    uv_mutex_unlock(&store->lock);
}

static void collect_finished(Store *store, bool call_back)
{
    List finished = {};

    uv_mutex_lock(&store->lock);
    for (StoreTask *task; (task = list_pop(&store->finished));)
        list_append(&finished, &task->link, task);
    uv_mutex_unlock(&store->lock);

    for (StoreTask *task; (task = list_pop(&finished));) {
        if (task->kind == TASK_PUT)
            store->queued_bytes -= task->answer.value.size;
        if (task->done && call_back)
            task->done(task->owner, &task->answer);
        buffer_free(&task->answer.value);
        free(task);
    }
}

static void on_wake(uv_async_t *handle)
{
    collect_finished(handle->data, true);
}

static StoreTask *submit(Store *store, const StoreTask *contents)
{
    StoreTask *task = memory_resize(NULL, 1, sizeof *task);

    *task = *contents;
    uv_mutex_lock(&store->lock);
    list_append(&store->queued, &task->link, task);
    uv_mutex_unlock(&store->lock);
    uv_cond_signal(&store->has_work);
    return task;
}

StoreTask *store_get(Store *store, const Digest *keys, size_t count, StoreCallback *done,
                     void *owner)
{
    StoreTask task = {.kind = TASK_GET, .key_count = count, .done = done, .owner = owner};

    memcpy(task.keys, keys, count * sizeof *keys);
    return submit(store, &task);
}

void store_put(Store *store, const Digest *key, Buffer *value)
{
    if (store->queued_bytes > MOST_QUEUED_BYTES) {
        buffer_free(value);
        return;
    }
    store->queued_bytes += value->size;
    submit(store, &(StoreTask){.kind = TASK_PUT, .keys = {*key}, .answer.value = *value});
    *value = (Buffer){};
}

StoreTask *store_measure(Store *store, bool clear_first, StoreCallback *done, void *owner)
{
    return submit(store, &(StoreTask){.kind = clear_first ? TASK_CLEAR : TASK_MEASURE,
                                      .done = done,
                                      .owner = owner});
}

void store_resize(Store *store, uint64_t most_bytes)
{
    submit(store, &(StoreTask){.kind = TASK_RESIZE, .most_bytes = most_bytes});
}

void store_abandon(StoreTask *task)
{
    task->done = NULL;
}

Store *store_open(uv_loop_t *loop, const char *directory, uint64_t most_bytes)
{
    Store *store = memory_zeroed(1, sizeof *store);

    store->database = database_new(directory, most_bytes);
    uv_mutex_init(&store->lock);
    uv_cond_init(&store->has_work);
    if (uv_thread_create(&store->thread, serve, store)) {
        database_free(store->database);
        free(store);
        return NULL;
    }
    uv_async_init(loop, &store->wake_loop, on_wake);
    store->wake_loop.data = store;
    return store;
}

void store_close(Store *store)
{
    uv_mutex_lock(&store->lock);
    store->closing = true;
    uv_mutex_unlock(&store->lock);
    uv_cond_signal(&store->has_work);
    uv_thread_join(&store->thread);

    collect_finished(store, false);
    database_free(store->database);
    uv_cond_destroy(&store->has_work);
    uv_mutex_destroy(&store->lock);
    uv_close((uv_handle_t *)&store->wake_loop, handle_free_data);
}
