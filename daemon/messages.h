/* What the daemon does with each message from a client. docs/protocol.md describes them. */
#pragma once

#include "daemon/connection.h"

/* Returns NULL, or why the connection must be closed, for the caller to free. */
char *message_handle(Connection *connection, const Frame *frame);
