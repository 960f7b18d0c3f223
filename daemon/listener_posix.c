#include "daemon/listener.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/systemd.h"
#include "daemon/timer.h"
#include "support/file.h"
#include "support/socket.h"

enum {
    LOCK_MILLISECONDS = 10000,
    PAUSE_MILLISECONDS = 50,
    MOST_ACCEPTED_AT_ONCE = 64
};

struct Listener {
    uv_poll_t poll;
    int descriptor;
    char *path;
    ino_t inode;
    Timer *pause;
    void (*accepted)(void *owner, int descriptor);
    void *owner;
};

static int lock_name(const char *path)
{
    int lock = socket_try_lock(path, SOCKET_LOCK_NAME);

    for (int waited = 0; lock == -EAGAIN && waited < LOCK_MILLISECONDS; waited++) {
        uv_sleep(1);
        lock = socket_try_lock(path, SOCKET_LOCK_NAME);
    }
    return lock;
}

static int claim(const char *path, mode_t mode)
{
    struct stat status;
    int probe = socket_connect(path);

    if (probe >= 0)
        close(probe);
    if (probe >= 0 || probe == -EAGAIN)
        return -EADDRINUSE;
    if (lstat(path, &status) == 0 && !S_ISSOCK(status.st_mode))
        return -ENOTSOCK;
    if (probe == -ECONNREFUSED)
        unlink(path);
    return probe == -ECONNREFUSED || probe == -ENOENT ? socket_listen(path, mode) : probe;
}

static void on_readable(uv_poll_t *poll, int status, int events);

static void on_pause_over(void *owner)
{
    Listener *listener = owner;

    uv_poll_start(&listener->poll, UV_READABLE, on_readable);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    Listener *listener = poll->data;

    for (int i = 0; i < MOST_ACCEPTED_AT_ONCE; i++) {
        int descriptor = accept4(listener->descriptor, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (descriptor < 0 && errno != EAGAIN) {
            /* Out of descriptors: the clients wait in the backlog. */
            uv_poll_stop(poll);
            timer_start(listener->pause, PAUSE_MILLISECONDS);
        }
        if (descriptor < 0)
            return;
        listener->accepted(listener->owner, descriptor);
    }
}

static int bind_path(const char *path, bool is_public, struct stat *status)
{
    char *directory = path_directory(path);
    mode_t mask = umask(0);

    directory_make(directory, is_public ? 0755 : 0700);
    umask(mask);
    free(directory);

    int lock = lock_name(path);
    if (lock < 0)
        return lock;
    int descriptor = claim(path, is_public ? 0666 : 0600);
    lstat(path, status);
    socket_unlock(lock);
    return descriptor;
}

Listener *listener_open(uv_loop_t *loop, const char *path, bool is_public, bool *is_taken,
                        Buffer *error)
{
    struct stat status = {}; /* stays so for systemd's, which is then never removed */
    int descriptor = systemd_socket(path);

    if (descriptor < 0)
        descriptor = bind_path(path, is_public, &status);
    *is_taken = descriptor == -EADDRINUSE;
    if (descriptor < 0) {
        buffer_printf(error, "cannot listen on %s: %s", path,
                      *is_taken                 ? "another daemon answers there"
                      : descriptor == -ENOTSOCK ? "a file that is not a socket is in the way"
                                                : strerror(-descriptor));
        return NULL;
    }

    Listener *listener = memory_zeroed(1, sizeof *listener);
    *listener =
        (Listener){.descriptor = descriptor, .path = string_copy(path), .inode = status.st_ino};
    listener->pause = timer_new(loop, on_pause_over, listener);
    uv_poll_init(loop, &listener->poll, descriptor);
    listener->poll.data = listener;
    return listener;
}

void listener_start(Listener *listener, void (*accepted)(void *owner, int descriptor), void *owner)
{
    listener->accepted = accepted;
    listener->owner = owner;
    on_pause_over(listener);
}

bool listener_is_unlinked(const Listener *listener)
{
    struct stat status;

    return listener->inode &&
           (lstat(listener->path, &status) < 0 || status.st_ino != listener->inode);
}

void listener_close(Listener *listener)
{
    /* While this socket answers, no other daemon takes the path, so no lock is needed. */
    if (listener->inode && !listener_is_unlinked(listener))
        unlink(listener->path);
    free(listener->path);
    timer_free(listener->pause);
    uv_close((uv_handle_t *)&listener->poll, handle_free_data);
    close(listener->descriptor);
}
