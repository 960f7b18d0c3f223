#include "daemon/detach.h"

#include <io.h>
#include <stdio.h>
#include <unistd.h>

#include "protocol/status.h"
#include "support/file.h"
#include "support/process.h"
#include "support/socket.h"
#include "support/win32.h"

enum {
    PATIENCE_SECONDS = 60
};

/* A client starts it detached. Started by hand, it does as a client would. */
void detach_begin(char **arguments)
{
    STARTUPINFOW startup;
    Buffer message = {};

    GetStartupInfoW(&startup);
    if (startup.lpTitle && wcscmp(startup.lpTitle, DETACHED_TITLE) == 0)
        return;
    arguments[0] = path_of_executable();
    process_start_daemon(arguments, PATIENCE_SECONDS, &message);
    fputs(buffer_string(&message), stderr);
    exit(message.size ? EXIT_NO_DAEMON : EXIT_DONE);
}

void detach_finish(const char *socket_path)
{
    char *path = socket_file(socket_path, SOCKET_LOG), *directory = path_directory(path);

    directory_make(directory, 0700);
    HANDLE log = handle_open(path, GENERIC_WRITE, CREATE_ALWAYS, 0);
    int descriptor =
        descriptor_of_handle(log ? log : handle_open(NULL_DEVICE, GENERIC_WRITE, OPEN_EXISTING, 0));
    _dup2(descriptor, STDERR_FILENO);
    if (descriptor != STDERR_FILENO)
        _close(descriptor);
    free(directory);
    free(path);
}
