/* systemd's socket activation and readiness protocols. Without systemd these do nothing. */
#pragma once

#include <stddef.h>

/* How many listening sockets were passed in. */
size_t systemd_socket_count(void);

/* The path of one of them, for the caller to free; NULL if it is no Unix stream socket with one. */
char *systemd_socket_path(size_t index);

/* A new descriptor for the one with this path, or -1. */
int systemd_socket(const char *path);

/* Sends a state such as "READY=1". */
void systemd_notify(const char *state);
