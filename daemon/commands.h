/* The "command" message: status, passes, the cache's figures, and stop. */
#pragma once

#include "daemon/connection.h"

/* As message_handle. */
char *command_run(Connection *connection, const Frame *frame);
