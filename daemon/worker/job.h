/* One job in a worker: read a request, run its chain, send the result. */
#pragma once

#include "protocol/frame.h"

/* Both talk to the daemon on CONTROL_DESCRIPTOR, and end the process once it has gone. Neither
 * frees anything. */
Frame job_receive(void);

/* Returns only if the process may serve another job, once its memory has been put back. */
void job_serve(bool can_restore);
