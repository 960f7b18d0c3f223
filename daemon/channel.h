/* Frames over a stream socket on the event loop, to a client or to a job's process. */
#pragma once

#include <uv.h>

#include "protocol/frame.h"

typedef struct Channel Channel;

typedef struct {
    void (*frame)(void *owner, const Frame *frame);
    /* Nothing more will arrive. `problem` is NULL for a clean end. The owner still has to close. */
    void (*ended)(void *owner, const char *problem);
    /* Optional: all that was sent has been written. */
    void (*drained)(void *owner);
    /* Optional: bytes have come, and the whole frames among them have been delivered. */
    void (*received)(void *owner);
} ChannelEvents;

/* Takes the descriptor over. */
Channel *channel_open(uv_loop_t *loop, int descriptor, const ChannelEvents *events, void *owner);

/* Takes the encoded frame over. A failed write shows as the channel's end. */
void channel_send(Channel *channel, Buffer *frame);
void channel_send_header(Channel *channel, cJSON *header);

size_t channel_unsent_bytes(const Channel *channel);
size_t channel_unread_bytes(const Channel *channel);

/* No frame is read or delivered until channel_resume, which may deliver some at once. */
void channel_pause(Channel *channel);
void channel_resume(Channel *channel);

/* No event follows, and what is unsent is dropped. Safe inside an event. */
void channel_close(Channel *channel);
