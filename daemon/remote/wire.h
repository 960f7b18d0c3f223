/* One attempt at a stream of bytes to the server: the name's look-up, TCP, and TLS if the URL asks
 * for it. It has no deadlines of its own. Events never come from within a call. */
#pragma once

#include <uv.h>

#include "daemon/remote/tls.h"
#include "daemon/remote/url.h"

typedef struct {
    ServerUrl url;
    TlsTrust *trust; /* NULL without TLS */
    unsigned timeout_ms;
} Server;

typedef struct Wire Wire;

typedef struct {
    void (*received)(void *owner, Bytes bytes);
    /* The owner closes the wire. */
    void (*failed)(void *owner, const char *cause);
} WireEvents;

/* It borrows `server`. Each `attempt` starts at another of the host's addresses, so that one which
 * never answers cannot hide the rest. */
Wire *wire_open(uv_loop_t *loop, const Server *server, unsigned attempt, const WireEvents *events,
                void *owner);

/* What is sent in one turn of the loop leaves together, once there is a connection. */
void wire_send(Wire *wire, Bytes bytes);
size_t wire_unsent_bytes(const Wire *wire);
/* How many bytes the system has taken so far. */
uint64_t wire_sent_bytes(const Wire *wire);

/* Safe inside an event. None follows. */
void wire_close(Wire *wire);
