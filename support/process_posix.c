#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/clock.h"
#include "support/path.h"

enum {
    MOST_START_MESSAGE = 4096
};

/* NOLINTNEXTLINE(readability-non-const-parameter): Windows sets it */
char **process_begin(int *count, char **words)
{
    /* Otherwise a socket could take a closed stream's number, and be sent our messages. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open(NULL_DEVICE, O_RDONLY);
    /* A file size limit must show as a failed write, which removes its temporary file. */
    signal(SIGXFSZ, SIG_IGN);
    return words;
}

const char *environment_value(const char *name)
{
    const char *value = getenv(name);

    return value && value[0] ? value : NULL;
}

void environment_set(const char *name, const char *value)
{
    setenv(name, value, 1);
}

char *path_of_executable(void)
{
    static const char link[] = "/proc/self/exe";
    char *path = path_follow_links(link);

    if (strcmp(path, link) == 0)
        string_replace(&path, NULL);
    return path;
}

int process_replace(char **words)
{
    execvp(words[0], words);
    return errno;
}

/* Returns whether the message ended in time. */
static bool read_start_message(int pipe_end, unsigned seconds, Buffer *message)
{
    uint64_t deadline = clock_microseconds() + (uint64_t)seconds * 1000000;

    while (message->size < MOST_START_MESSAGE) {
        if (clock_microseconds() > deadline) {
            buffer_printf(message, "it was not ready after %u s", seconds);
            return false;
        }
        if (poll(&(struct pollfd){pipe_end, POLLIN, 0}, 1, 1000) <= 0)
            continue;
        ssize_t count =
            read(pipe_end, buffer_reserve(message, MOST_START_MESSAGE), MOST_START_MESSAGE);
        if (count <= 0)
            break;
        buffer_commit(message, (size_t)count);
    }
    return true;
}

void process_start_daemon(char **words, unsigned seconds, Buffer *message)
{
    posix_spawn_file_actions_t actions;
    int ends[2];
    pid_t child;
    int failure = pipe2(ends, O_CLOEXEC) < 0 ? errno : 0;

    if (!failure) {
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
        failure = posix_spawnp(&child, words[0], &actions, NULL, words, environ);
        posix_spawn_file_actions_destroy(&actions);
        close(ends[1]);
        if (!failure) {
            int patience = read_start_message(ends[0], seconds, message) ? 0 : WNOHANG;
            while (waitpid(child, NULL, patience) < 0 && errno == EINTR)
                ;
        }
        close(ends[0]);
    }
    if (failure)
        buffer_printf(message, "%s: %s", words[0], strerror(failure));
}

void process_end(int status)
{
    _exit(status);
}

int descriptor_copy(int descriptor)
{
    return fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}
