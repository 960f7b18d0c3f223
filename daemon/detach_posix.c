#include "daemon/detach.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "protocol/status.h"
#include "support/memory.h"
#include "support/socket.h"

static void redirect(int descriptor, const char *path, int flags)
{
    int opened = open(path, flags, 0600);

    if (opened < 0)
        opened = open("/dev/null", O_RDWR);
    if (opened >= 0 && opened != descriptor) {
        dup2(opened, descriptor);
        close(opened);
    }
}

void detach_begin(char **arguments)
{
    sigset_t none;

    /* The client may itself be a service, whose manager must not hear from us. */
    unsetenv("NOTIFY_SOCKET");

    closefrom(STDERR_FILENO + 1);
    redirect(STDIN_FILENO, "/dev/null", O_RDWR);
    redirect(STDOUT_FILENO, "/dev/null", O_RDWR);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    pid_t child = fork();
    if (child < 0)
        perror("shadercd: error: cannot fork");
    if (child)
        _exit(child < 0 ? EXIT_NO_DAEMON : EXIT_DONE);
    setsid();
}

void detach_finish(const char *socket_path)
{
    char *log_path = socket_file(socket_path, SOCKET_LOG);

    redirect(STDERR_FILENO, log_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_NOFOLLOW);
    free(log_path);
}
