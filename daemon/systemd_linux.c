#include "daemon/systemd.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "support/locations.h"

enum {
    FIRST_DESCRIPTOR = 3,
    MOST_SOCKETS = 2048
};

size_t systemd_socket_count(void)
{
    const char *process = environment_value("LISTEN_PID"), *count = environment_value("LISTEN_FDS");
    size_t sockets =
        process && count && strtol(process, NULL, 10) == getpid() ? strtoul(count, NULL, 10) : 0;

    return sockets <= MOST_SOCKETS ? sockets : 0;
}

char *systemd_socket_path(size_t index)
{
    int descriptor = FIRST_DESCRIPTOR + (int)index;
    struct sockaddr_un address = {};
    socklen_t size = sizeof address;

    /* No worker may inherit one. */
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    if (getsockname(descriptor, (struct sockaddr *)&address, &size) < 0 ||
        address.sun_family != AF_UNIX || !address.sun_path[0])
        return NULL;
    return bytes_to_string(
        (Bytes){address.sun_path, strnlen(address.sun_path, sizeof address.sun_path)});
}

int systemd_socket(const char *path)
{
    int found = -1;

    for (size_t i = 0; i < systemd_socket_count(); i++) {
        char *each = systemd_socket_path(i);
        if (found < 0 && each && strcmp(each, path) == 0)
            found = fcntl(FIRST_DESCRIPTOR + (int)i, F_DUPFD_CLOEXEC, 0);
        free(each);
    }
    return found;
}

void systemd_notify(const char *state)
{
    const char *path = environment_value("NOTIFY_SOCKET");
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    if (!path || strlen(path) >= sizeof address.sun_path)
        return;
    memcpy(address.sun_path, path, strlen(path) + 1);
    if (path[0] == '@')
        address.sun_path[0] = '\0';

    int descriptor = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return;
    sendto(descriptor, state, strlen(state), MSG_DONTWAIT, (struct sockaddr *)&address,
           (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(path)));
    close(descriptor);
}
