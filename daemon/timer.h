/* A one-shot timer that its owner can free at once, which a libuv handle cannot be. */
#pragma once

#include <uv.h>

typedef struct Timer Timer;

Timer *timer_new(uv_loop_t *loop, void (*expired)(void *owner), void *owner);
/* Starts it afresh. */
void timer_start(Timer *timer, uint64_t milliseconds);
void timer_stop(Timer *timer);
/* Accepts NULL. */
void timer_free(Timer *timer);

/* A close callback for a handle whose `data` is the block to free. */
void handle_free_data(uv_handle_t *handle);
