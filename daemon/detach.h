/* How a daemon that a client starts lets go of that client. */
#pragma once

/* Returns only in a process of its own, apart from the caller's terminal and with no descriptor of
 * the caller's but standard error, on which a failure to start is still told. */
void detach_begin(char **arguments);

/* Turns standard error to a log beside the socket. The client takes its end to mean "ready". */
void detach_finish(const char *socket_path);
