#include "client/dial.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pwd.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/clock.h"
#include "support/file.h"
#include "support/locations.h"
#include "support/socket.h"

enum {
    PATIENCE_SECONDS = 60,
    RESTART_SECONDS = 20, /* how long a system daemon may be away */
    RETRY_MILLISECONDS = 2,
    MOST_START_MESSAGE = 4096
};

/* `file` is freed. */
static char *program_near(char *file, const char *relative)
{
    char *directory = file ? path_directory(file) : NULL;
    char *program = directory ? string_format("%s/%s", directory, relative) : NULL;

    free(directory);
    free(file);
    if (program && access(program, X_OK) == 0)
        return program;
    free(program);
    return NULL;
}

static char *find_program(void)
{
    static const char marker;
    Dl_info library = {};
    char *program = program_near(path_of_executable(), "shadercd");

    if (!program && dladdr(&marker, &library) && library.dli_fname) {
        program = program_near(realpath(library.dli_fname, NULL), "shadercd");
        if (!program)
            program = program_near(realpath(library.dli_fname, NULL), LIBDIR_TO_BINDIR "/shadercd");
    }
    return program ? program : string_copy("shadercd");
}

/* The daemon closes the pipe when it is ready, and first writes to it if it cannot be. */
static void read_start_message(int pipe_end, uint64_t deadline, Buffer *message)
{
    while (message->size < MOST_START_MESSAGE) {
        if (clock_microseconds() > deadline) {
            buffer_printf(message, "it was not ready after %d s", PATIENCE_SECONDS);
            return;
        }
        if (poll(&(struct pollfd){pipe_end, POLLIN, 0}, 1, 1000) <= 0)
            continue;
        ssize_t count =
            read(pipe_end, buffer_reserve(message, MOST_START_MESSAGE), MOST_START_MESSAGE);
        if (count <= 0)
            return;
        buffer_commit(message, (size_t)count);
    }
}

/* Appends to `message` whatever went wrong. */
static void start_daemon(const DialSettings *settings, uint64_t deadline, Buffer *message)
{
    char *program = settings->program ? string_copy(settings->program) : find_program();
    char *arguments[] = {program, (char[]){"--detach"}, (char[]){"--socket"},
                         string_copy(settings->socket_path), NULL};
    posix_spawn_file_actions_t actions;
    int ends[2];
    pid_t child;
    int failure = pipe2(ends, O_CLOEXEC) < 0 ? errno : 0;

    if (!failure) {
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
        failure = posix_spawnp(&child, program, &actions, NULL, arguments, environ);
        posix_spawn_file_actions_destroy(&actions);
        close(ends[1]);
        if (!failure) {
            read_start_message(ends[0], deadline, message);
            while (waitpid(child, NULL, clock_microseconds() > deadline ? WNOHANG : 0) < 0 &&
                   errno == EINTR)
                ;
        }
        close(ends[0]);
    }
    if (failure)
        buffer_printf(message, "%s: %s", program, strerror(failure));
    while (message->size && message->data[message->size - 1] == '\n')
        message->data[--message->size] = '\0';
    free(arguments[3]);
    free(program);
}

/* Source goes only to ourselves, to root, or to the user whom the environment names. */
static bool is_trusted(uid_t owner)
{
    const char *named = environment_value("SHADERCD_SOCKET_OWNER");
    struct passwd entry, *found = NULL;
    char scratch[4096], *end;

    if (owner == geteuid() || owner == 0)
        return true;
    if (!named)
        return false;
    unsigned long number = strtoul(named, &end, 10);
    if (!*end)
        return number == owner;
    getpwnam_r(named, &entry, scratch, sizeof scratch, &found);
    return found && found->pw_uid == owner;
}

static bool check_owner(int descriptor, const char *path, Buffer *error)
{
    Peer peer = {.user = (uid_t)-1};

    if (socket_peer(descriptor, &peer) == 0 && is_trusted(peer.user))
        return true;
    buffer_printf(error,
                  "the socket %s is served by another user (%lu); if you trust that user, set "
                  "SHADERCD_SOCKET_OWNER=%lu",
                  path, (unsigned long)peer.user, (unsigned long)peer.user);
    close(descriptor);
    return false;
}

/* Returns whether this call started one. Of many clients, one does while the others wait. */
static bool start_unless_another_does(const DialSettings *settings, uint64_t deadline,
                                      Buffer *message)
{
    int lock = socket_try_lock(settings->socket_path, SOCKET_LOCK_START);

    if (lock == -EAGAIN)
        return false;
    int probe = socket_connect(settings->socket_path);
    if (probe >= 0)
        close(probe);
    else
        start_daemon(settings, deadline, message);
    if (lock >= 0)
        close(lock);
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
        bool is_managed = is_absent && socket_is_managed(path);
        if (is_managed && clock_microseconds() > managed_deadline)
            break;
        if (is_absent && !is_managed && start_unless_another_does(settings, deadline, &message))
            starts++;
        else
            poll(NULL, 0, RETRY_MILLISECONDS);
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
