#include "support/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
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

int socket_listen(const char *path, unsigned mode)
{
    struct sockaddr_un address;
    int descriptor = open_socket(path, &address);

    if (descriptor < 0)
        return descriptor;
    /* A chmod after bind would be late: a client that is waiting would be denied in between. */
    mode_t mask = umask(~mode & 0777);
    int bound = bind(descriptor, (struct sockaddr *)&address, sizeof address);
    umask(mask);
    if (bound < 0 || listen(descriptor, SOMAXCONN) < 0)
        return close_with_error(descriptor);
    return descriptor;
}

static int read_credentials(int descriptor, struct ucred *credentials)
{
    socklen_t size = sizeof *credentials;

    return getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, credentials, &size) < 0 ? -errno : 0;
}

int socket_peer(int descriptor, Peer *peer)
{
    struct ucred credentials = {.uid = (uid_t)-1};
    int error = read_credentials(descriptor, &credentials);

    *peer = (Peer){.process = (unsigned)credentials.pid};
    snprintf(peer->user.id, sizeof peer->user.id, "%u", credentials.uid);
    return error;
}

int socket_try_lock(const char *path, SocketLock lock)
{
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = lock, .l_len = 1};
    char *lock_path = socket_file(path, ".lock");
    int descriptor = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    int error = errno;

    free(lock_path);
    if (descriptor < 0)
        return -error;
    return fcntl(descriptor, F_OFD_SETLK, &range) < 0 ? close_with_error(descriptor) : descriptor;
}

void socket_unlock(int lock)
{
    close(lock);
}

bool socket_peer_is_in_group(int descriptor, const Account *account)
{
    gid_t group = (gid_t)strtoul(account->id, NULL, 10);
    struct ucred credentials = {};
    socklen_t size = 0;
    bool found = read_credentials(descriptor, &credentials) == 0 && credentials.gid == group;

    getsockopt(descriptor, SOL_SOCKET, SO_PEERGROUPS, &(gid_t){}, &size);
    gid_t *groups = memory_zeroed(size, 1);
    if (getsockopt(descriptor, SOL_SOCKET, SO_PEERGROUPS, groups, &size) == 0)
        for (size_t i = 0; i < size / sizeof *groups; i++)
            found |= groups[i] == group;
    free(groups);
    return found;
}

char *socket_file(const char *path, const char *suffix)
{
    return string_format("%s%s", path, suffix);
}
