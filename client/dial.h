/* Reaches the daemon: connects, starts one when none answers, and checks who is at the other end.
 */
#pragma once

#include "support/bytes.h"

typedef struct {
    const char *socket_path;
    bool may_start;
    const char *program; /* NULL to look in the usual places */
} DialSettings;

typedef enum {
    DIAL_CONNECTED,
    DIAL_STARTED,   /* connected, to a daemon that this call started */
    DIAL_NO_DAEMON, /* none answers, and none may be started */
    DIAL_FAILED,
} DialOutcome;

/* Blocks, for a minute at most. Gives a non-blocking descriptor, or the cause in `error`. */
DialOutcome dial(const DialSettings *settings, int *descriptor, Buffer *error);
