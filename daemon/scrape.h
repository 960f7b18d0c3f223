/* Just enough of an HTTP server for Prometheus: it answers GET /metrics, and closes. */
#pragma once

#include <uv.h>

#include "support/bytes.h"

typedef struct ScrapeServer ScrapeServer;

/* NULL, with the cause in `error`, when it cannot listen. */
ScrapeServer *scrape_open(uv_loop_t *loop, const char *address, unsigned port,
                          void (*render)(void *owner, Buffer *text), void *owner, Buffer *error);
void scrape_close(ScrapeServer *server);
