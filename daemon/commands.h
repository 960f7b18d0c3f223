/* The "command" message: status, passes, the cache's figures, reload and stop. */
#pragma once

#include "daemon/connection.h"

/* As message_handle. */
char *command_run(Connection *connection, const Frame *frame);

/* Answers those who asked for a reload. `problem` is NULL for success. */
void commands_answer_reload(Daemon *daemon, const char *problem);
