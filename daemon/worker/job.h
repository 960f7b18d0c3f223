/* One job in a worker: read a request, run its chain, send the result. */
#pragma once

#include "protocol/frame.h"

/* These talk to the daemon on CONTROL_DESCRIPTOR, and end the process once it has gone. None
 * frees anything. */
Frame job_receive(void);
void job_send(const Buffer *frame);

/* Returns only if the process may serve another job, once its memory has been put back. */
void job_serve(bool can_restore);
