/* The life of a job's process: read one request, run its chain, send the result. */
#pragma once

/* Talks to the daemon on CONTROL_DESCRIPTOR. It exits without freeing anything. */
[[noreturn]] void job_serve(void);
