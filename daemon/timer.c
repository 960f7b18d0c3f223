#include "daemon/timer.h"

#include "support/memory.h"

struct Timer {
    uv_timer_t handle;
    void (*expired)(void *owner);
    void *owner;
};

Timer *timer_new(uv_loop_t *loop, void (*expired)(void *owner), void *owner)
{
    Timer *timer = memory_zeroed(1, sizeof *timer);

    uv_timer_init(loop, &timer->handle);
    timer->handle.data = timer;
    timer->expired = expired;
    timer->owner = owner;
    return timer;
}

static void on_expired(uv_timer_t *handle)
{
    Timer *timer = handle->data;

    timer->expired(timer->owner);
}

void timer_start(Timer *timer, uint64_t milliseconds)
{
    uv_timer_start(&timer->handle, on_expired, milliseconds, 0);
}

void timer_stop(Timer *timer)
{
    uv_timer_stop(&timer->handle);
}

void handle_free_data(uv_handle_t *handle)
{
    free(handle->data);
}

void timer_free(Timer *timer)
{
    if (timer)
        uv_close((uv_handle_t *)&timer->handle, handle_free_data);
}
