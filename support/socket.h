/* Unix sockets, or named pipes on Windows, as both ends use them. There a path that is no pipe's
 * name stands for one. Functions give a negative errno value on failure. */
#pragma once

#include "support/account.h"

/* Returns a non-blocking descriptor; -EAGAIN while the daemon has no room. */
int socket_connect(const char *path);
/* POSIX only. */
int socket_listen(const char *path, unsigned mode);

typedef struct {
    Account user;
    unsigned process;
} Peer;

int socket_peer(int descriptor, Peer *peer);
bool socket_peer_is_in_group(int descriptor, const Account *account);

/* Each socket has two independent locks. */
typedef enum {
    SOCKET_LOCK_START, /* held by the client that is starting a daemon */
    SOCKET_LOCK_NAME,  /* held by a daemon while it claims or gives up the socket's name */
} SocketLock;

/* Returns the lock, which its holder's death frees too; -EAGAIN while another has it. */
int socket_try_lock(const char *path, SocketLock lock);
void socket_unlock(int lock);

/* The path of a file that belongs to the socket, for the caller to free. A system daemon leaves the
 * mark, so that clients wait for it to come back and never start a daemon in its place. */
#define SOCKET_MANAGED_MARK ".managed"
#define SOCKET_LOG ".log"
char *socket_file(const char *path, const char *suffix);
