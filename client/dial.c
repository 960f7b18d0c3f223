#include "client/dial.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "support/clock.h"
#include "support/file.h"
#include "support/library.h"
#include "support/locations.h"
#include "support/socket.h"

enum {
    PATIENCE_SECONDS = 60,
    RESTART_SECONDS = 20, /* how long a system daemon may be away */
    RETRY_MILLISECONDS = 2,
};

/* `file` is freed. */
static char *program_near(char *file)
{
    static const char *const places[] = {"", LIBDIR_TO_BINDIR "/"};
    char *directory = file ? path_directory(file) : NULL, *program = NULL;

    for (size_t i = 0; directory && !program && i < COUNT_OF(places); i++) {
        program = string_format("%s/%sshadercd" PROGRAM_SUFFIX, directory, places[i]);
        if (!file_is_program(program))
            string_replace(&program, NULL);
    }
    free(directory);
    free(file);
    return program;
}

static char *find_program(void)
{
    static const char marker;
    char *program = program_near(path_of_executable());
    char *library = program ? NULL : library_holding(&marker);

    if (library)
        program = program_near(path_real(library));
    free(library);
    return program ? program : string_copy("shadercd");
}

/* Appends to `message` whatever went wrong. */
static void start_daemon(const DialSettings *settings, Buffer *message)
{
    char *words[] = {settings->program ? string_copy(settings->program) : find_program(),
                     (char[]){"--detach"}, (char[]){"--socket"}, string_copy(settings->socket_path),
                     NULL};

    process_start_daemon(words, PATIENCE_SECONDS, message);
    while (message->size && message->data[message->size - 1] == '\n')
        message->data[--message->size] = '\0';
    free(words[3]);
    free(words[0]);
}

/* Source goes only to ourselves, to the system, or to the user whom the environment names. */
static bool is_trusted(const Account *owner)
{
    const char *name = environment_value("SHADERCD_SOCKET_OWNER");
    Account named;

    return account_is_current(owner) || account_is_system(owner) ||
           (name && account_find(name, false, &named) && account_equal(&named, owner));
}

static bool check_owner(int descriptor, const char *path, Buffer *error)
{
    Peer peer;

    if (socket_peer(descriptor, &peer) == 0 && is_trusted(&peer.user))
        return true;
    buffer_printf(error,
                  "the socket %s is served by another user (%s); if you trust that user, set "
                  "SHADERCD_SOCKET_OWNER=%s",
                  path, peer.user.id, peer.user.id);
    close(descriptor);
    return false;
}

static bool is_marked_managed(const char *path)
{
    char *mark = socket_file(path, SOCKET_MANAGED_MARK);
    bool exists = file_exists(mark);

    free(mark);
    return exists;
}

/* Returns whether this call started one. Of many clients, one does while the others wait. */
static bool start_unless_another_does(const DialSettings *settings, Buffer *message)
{
    int lock = socket_try_lock(settings->socket_path, SOCKET_LOCK_START);

    if (lock == -EAGAIN)
        return false;
    int probe = socket_connect(settings->socket_path);
    if (probe >= 0)
        close(probe);
    else
        start_daemon(settings, message);
    if (lock >= 0)
        socket_unlock(lock);
    return probe < 0;
}

DialOutcome dial(const DialSettings *settings, int *descriptor, Buffer *error)
{
    enum {
        MOST_STARTS = 50
    };
    uint64_t deadline = clock_microseconds() + (uint64_t)PATIENCE_SECONDS * 1000000;
    uint64_t managed_deadline = clock_microseconds() + (uint64_t)RESTART_SECONDS * 1000000;
    const char *path = settings->socket_path;
    Buffer message = {};
    int result, starts = 0;

    while ((result = socket_connect(path)) < 0) {
        bool is_absent = result == -ENOENT || result == -ECONNREFUSED;
        if (message.size || starts > MOST_STARTS || clock_microseconds() > deadline ||
            (is_absent ? !settings->may_start : result != -EAGAIN))
            break;
        bool is_managed = is_absent && is_marked_managed(path);
        if (is_managed && clock_microseconds() > managed_deadline)
            break;
        if (is_absent && !is_managed && start_unless_another_does(settings, &message))
            starts++;
        else
            clock_sleep(RETRY_MILLISECONDS);
    }
    if (result < 0 && message.size)
        buffer_printf(error, "cannot start the daemon: %s", message.data);
    else if (result == -ENAMETOOLONG)
        buffer_printf(error, "the socket path %s is longer than the limit of 107 bytes", path);
    else if (result < 0)
        buffer_printf(error, "no daemon answers at %s: %s", path, strerror(-result));
    buffer_free(&message);

    if (result < 0)
        return !settings->may_start && (result == -ENOENT || result == -ECONNREFUSED)
                   ? DIAL_NO_DAEMON
                   : DIAL_FAILED;
    if (!check_owner(result, path, error))
        return DIAL_FAILED;
    *descriptor = result;
    return starts ? DIAL_STARTED : DIAL_CONNECTED;
}
