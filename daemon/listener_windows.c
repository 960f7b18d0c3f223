/* A named pipe. libuv would make it with the default access list and open to other machines, so the
 * instances are made here, and each waits for a client and then for the byte that introduces it. */
#include "daemon/listener.h"

#include <errno.h>

#include "daemon/timer.h"
#include "support/file.h"
#include "support/list.h"
#include "support/socket.h"
#include "support/win32.h"

enum {
    WAITING_INSTANCES = 64,
    MOST_INSTANCES = 512,
    PAUSE_MILLISECONDS = 50,
    BUFFER_SIZE = 256 * 1024,
    /* Not the right to append, which on a pipe is the right to serve it. */
    CLIENT_RIGHTS = FILE_GENERIC_READ | FILE_WRITE_DATA
};

typedef struct {
    Link link;
    HANDLE pipe;
    OVERLAPPED progress;
    bool is_connected, has_failed;
    char introduction;
} Instance;

struct Listener {
    uv_async_t wake;
    wchar_t *name;
    SECURITY_ATTRIBUTES security;
    int lock;
    HANDLE event, wait;
    List instances; /* the oldest first */
    Timer *pause;
    void (*accepted)(void *owner, int descriptor);
    void *owner;
};

/* An operation that fails at once reports nothing by itself, and each one clears the event. */
static void note_start(Listener *listener, Instance *instance, bool is_done)
{
    instance->has_failed = !is_done && GetLastError() != ERROR_IO_PENDING;
    uv_async_send(&listener->wake);
}

static void await_introduction(Listener *listener, Instance *instance)
{
    instance->is_connected = true;
    instance->progress = (OVERLAPPED){.hEvent = listener->event};
    note_start(listener, instance,
               ReadFile(instance->pipe, &instance->introduction, 1, NULL, &instance->progress));
}

static bool add_instance(Listener *listener, DWORD flags)
{
    HANDLE pipe =
        CreateNamedPipeW(listener->name, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | flags,
                         PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES,
                         BUFFER_SIZE, BUFFER_SIZE, 0, &listener->security);

    if (pipe == INVALID_HANDLE_VALUE)
        return false;
    Instance *instance = memory_zeroed(1, sizeof *instance);
    *instance = (Instance){.pipe = pipe, .progress.hEvent = listener->event};
    list_append(&listener->instances, &instance->link, instance);
    if (!ConnectNamedPipe(pipe, &instance->progress) && GetLastError() == ERROR_PIPE_CONNECTED)
        await_introduction(listener, instance);
    else
        note_start(listener, instance, false);
    return true;
}

static void drop_instance(Instance *instance)
{
    CancelIoEx(instance->pipe, NULL);
    while (!instance->has_failed && !HasOverlappedIoCompleted(&instance->progress))
        Sleep(0);
    CloseHandle(instance->pipe);
    list_remove(&instance->link);
    free(instance);
}

static void advance(Listener *listener, Instance *instance)
{
    DWORD count = 0;

    if (!instance->has_failed && !HasOverlappedIoCompleted(&instance->progress))
        return;
    if (instance->has_failed ||
        !GetOverlappedResult(instance->pipe, &instance->progress, &count, FALSE)) {
        drop_instance(instance);
    } else if (!instance->is_connected) {
        await_introduction(listener, instance);
    } else {
        int descriptor = descriptor_of_handle(instance->pipe);
        list_remove(&instance->link);
        free(instance);
        if (descriptor >= 0)
            listener->accepted(listener->owner, descriptor);
    }
}

static void serve(void *owner)
{
    Listener *listener = owner;
    size_t waiting = 0;

    /* First, so that the name is never without an instance. */
    LIST_FOR_EACH (link, &listener->instances) {
        const Instance *instance = link->item;
        waiting += !instance->is_connected && !instance->has_failed &&
                   !HasOverlappedIoCompleted(&instance->progress);
    }
    while (waiting < WAITING_INSTANCES && add_instance(listener, 0))
        waiting++;
    if (waiting < WAITING_INSTANCES)
        timer_start(listener->pause, PAUSE_MILLISECONDS);
    for (Link *link = listener->instances.first, *next; link; link = next) {
        next = link->next;
        advance(listener, link->item);
    }
    /* Clients that never speak must not pile up. */
    while (listener->instances.count > MOST_INSTANCES)
        drop_instance(list_first(&listener->instances));
}

static void on_wake(uv_async_t *wake)
{
    Listener *listener = wake->data;

    if (listener->accepted)
        serve(listener);
}

static void CALLBACK on_event(void *listener, BOOLEAN timed_out)
{
    uv_async_send(&((Listener *)listener)->wake);
}

/* A name lives on while a client of an earlier daemon has yet to close its end. */
static bool join_own_pipe(Listener *listener)
{
    if (GetLastError() != ERROR_ACCESS_DENIED || !add_instance(listener, 0))
        return false;

    Account owner = owner_of_pipe(((Instance *)list_first(&listener->instances))->pipe);
    SetLastError(ERROR_ACCESS_DENIED);
    return account_is_current(&owner);
}

/* Returns what is wrong, or NULL. */
static const char *claim(Listener *listener, const char *path, bool is_public, bool *is_taken)
{
    Account owner = account_current();
    char *others = is_public ? string_format("(A;;0x%x;;;AU)", CLIENT_RIGHTS) : string_copy("");
    bool is_described =
        security_describe(&listener->security, "O:%sD:P(A;;GA;;;%s)%s", owner.id, owner.id, others);

    free(others);
    if (!is_described)
        return last_error_text();
    listener->lock = socket_try_lock(path, SOCKET_LOCK_NAME);
    *is_taken = listener->lock < 0;
    if (*is_taken)
        return "another daemon answers there";
    if (!add_instance(listener, FILE_FLAG_FIRST_PIPE_INSTANCE) && !join_own_pipe(listener))
        return GetLastError() == ERROR_ACCESS_DENIED ? "another user has a pipe of that name"
                                                     : last_error_text();
    return RegisterWaitForSingleObject(&listener->wait, listener->event, on_event, listener,
                                       INFINITE, WT_EXECUTEINWAITTHREAD)
               ? NULL
               : last_error_text();
}

Listener *listener_open(uv_loop_t *loop, const char *path, bool is_public, bool *is_taken,
                        Buffer *error)
{
    Listener *listener = memory_zeroed(1, sizeof *listener);

    *listener = (Listener){.name = pipe_name_of(path),
                           .lock = -1,
                           .event = CreateEventW(NULL, FALSE, FALSE, NULL),
                           .pause = timer_new(loop, serve, listener)};
    uv_async_init(loop, &listener->wake, on_wake);
    listener->wake.data = listener;
    *is_taken = false;

    const char *problem = claim(listener, path, is_public, is_taken);
    if (problem) {
        buffer_printf(error, "cannot listen on %s: %s", path, problem);
        listener_close(listener);
        return NULL;
    }
    if (is_public) {
        char *directory = path_directory(path);
        directory_make(directory, 0755);
        free(directory);
    }
    return listener;
}

void listener_start(Listener *listener, void (*accepted)(void *owner, int descriptor), void *owner)
{
    listener->accepted = accepted;
    listener->owner = owner;
    uv_async_send(&listener->wake);
}

bool listener_is_unlinked(const Listener *listener)
{
    return false;
}

void listener_close(Listener *listener)
{
    if (listener->wait)
        UnregisterWaitEx(listener->wait, INVALID_HANDLE_VALUE);
    if (listener->lock >= 0)
        socket_unlock(listener->lock);
    while (listener->instances.count)
        drop_instance(list_first(&listener->instances));
    CloseHandle(listener->event);
    LocalFree(listener->security.lpSecurityDescriptor);
    free(listener->name);
    timer_free(listener->pause);
    uv_close((uv_handle_t *)&listener->wake, handle_free_data);
}
