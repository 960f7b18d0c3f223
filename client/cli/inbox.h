/* Input that can be waited for beside the daemon's connection. It lasts as long as the process. */
#pragma once

#include "support/bytes.h"

typedef struct Inbox Inbox;

Inbox *inbox_open(int descriptor);

/* For session_wait_beside. */
int inbox_waitable(const Inbox *inbox);

/* Once it is ready: appends what has come. Returns 0, an errno value, or EOF at the end. */
int inbox_read(Inbox *inbox, Buffer *text);
