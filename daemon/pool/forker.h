/* The daemon's end of a process that forks on order: the base worker, or a template. */
#pragma once

#include <uv.h>

#include "protocol/control.h"
#include "support/bytes.h"

typedef struct Forker Forker;

/* `message` is NULL once the process is gone; the owner then closes the forker. */
typedef void ForkerEvent(void *owner, const Control *message, Bytes extra);

/* Makes the socket, and queues `greeting` for the process that is to get *their_end. The caller
 * closes *their_end. NULL, with errno set, when descriptors have run out. */
Forker *forker_open(uv_loop_t *loop, Bytes greeting, ForkerEvent *event, void *owner,
                    int *their_end);

/* The descriptors stay the caller's. False when the order could not be sent. */
bool forker_fork(Forker *forker, uint64_t child, int channel, int standard_error);
void forker_kill(Forker *forker, uint64_t child);

/* The process exits when it sees this, and its children die with it. Safe inside an event. */
void forker_close(Forker *forker);
