#include "support/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "support/memory.h"

static int open_socket(const char *path, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address->sun_path)
        return -ENAMETOOLONG;
    memcpy(address->sun_path, path, strlen(path) + 1);
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    return descriptor < 0 ? -errno : descriptor;
}

static int close_with_error(int descriptor)
{
    int error = errno;

    close(descriptor);
    return -error;
}

int socket_connect(const char *path)
{
    struct sockaddr_un address;
    int descriptor = open_socket(path, &address);

    if (descriptor >= 0 && connect(descriptor, (struct sockaddr *)&address, sizeof address) < 0)
        return close_with_error(descriptor);
    return descriptor;
}

int socket_listen(const char *path, mode_t mode)
{
    struct sockaddr_un address;
    int descriptor = open_socket(path, &address);

    /* Nobody can connect before listen, so the mode is in place in time. */
    if (descriptor >= 0 && (bind(descriptor, (struct sockaddr *)&address, sizeof address) < 0 ||
                            chmod(path, mode) < 0 || listen(descriptor, SOMAXCONN) < 0))
        return close_with_error(descriptor);
    return descriptor;
}

int socket_peer(int descriptor, Peer *peer)
{
    struct ucred credentials;
    socklen_t size = sizeof credentials;

    if (getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &credentials, &size) < 0)
        return -errno;
    *peer = (Peer){credentials.uid, credentials.gid, credentials.pid};
    return 0;
}

int socket_try_lock(const char *path, SocketLock lock)
{
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = lock, .l_len = 1};
    char *lock_path = string_format("%s.lock", path);
    int descriptor = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    int error = errno;

    free(lock_path);
    if (descriptor < 0)
        return -error;
    return fcntl(descriptor, F_OFD_SETLK, &range) < 0 ? close_with_error(descriptor) : descriptor;
}
