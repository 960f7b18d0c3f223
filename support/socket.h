/* Unix sockets as both ends use them. Functions give a negative errno value on failure. */
#pragma once

#include <sys/types.h>

/* Both return a non-blocking descriptor. */
int socket_connect(const char *path);
int socket_listen(const char *path, mode_t mode);

typedef struct {
    uid_t user;
    gid_t group;
    pid_t process;
} Peer;

int socket_peer(int descriptor, Peer *peer);
bool socket_peer_is_in_group(int descriptor, gid_t group);

/* Two independent locks live in a file beside the socket. */
typedef enum {
    SOCKET_LOCK_START, /* held by the client that is starting a daemon */
    SOCKET_LOCK_NAME,  /* held by a daemon while it claims or gives up the socket's name */
} SocketLock;

/* Returns a descriptor that holds the lock until it is closed; -EAGAIN while another has it. */
int socket_try_lock(const char *path, SocketLock lock);

/* A system daemon leaves a mark beside each socket, so that clients wait for it to come back and
 * never start a daemon of their own in its place. */
void socket_mark_managed(const char *path);
bool socket_is_managed(const char *path);
