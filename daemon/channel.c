#include "daemon/channel.h"

enum {
    READ_SIZE = 64 * 1024
};

struct Channel {
    uv_pipe_t pipe;
    const ChannelEvents *events; /* NULL once ended or closed */
    void *owner;
    Buffer input;
    bool is_paused;
    size_t awaited; /* the size of the frame that is arriving */
};

typedef struct {
    uv_write_t request;
    Buffer frame;
} Write;

static void end(Channel *channel, const char *problem)
{
    const ChannelEvents *events = channel->events;

    channel->events = NULL;
    uv_read_stop((uv_stream_t *)&channel->pipe);
    if (events)
        events->ended(channel->owner, problem);
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *space)
{
    Channel *channel = handle->data;
    /* Room grows with what has come, not with what a prefix merely announces. */
    size_t size = channel->awaited > READ_SIZE && channel->input.size > READ_SIZE
                      ? (channel->input.size < (4u << 20) ? channel->input.size : 4u << 20)
                      : READ_SIZE;

    *space = uv_buf_init(buffer_reserve(&channel->input, size), (unsigned)size);
}

static void deliver_frames(Channel *channel)
{
    Bytes rest = buffer_bytes(&channel->input);

    while (channel->events && !channel->is_paused) {
        Frame frame;
        const char *problem = frame_measure(rest, &channel->awaited);
        if (!problem && rest.size < channel->awaited)
            break;
        if (problem || (problem = frame_decode((Bytes){rest.data, channel->awaited}, &frame))) {
            end(channel, problem);
            return;
        }
        rest = bytes_skip(rest, channel->awaited);
        channel->events->frame(channel->owner, &frame);
        frame_free(&frame);
    }
    buffer_drop_front(&channel->input, channel->input.size - rest.size);
    if (!channel->input.size)
        buffer_free(&channel->input);
    if (channel->events && channel->events->received)
        channel->events->received(channel->owner);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *space)
{
    Channel *channel = stream->data;

    if (count < 0) {
        end(channel, channel->input.size ? "a frame is cut short" : NULL);
        return;
    }
    buffer_commit(&channel->input, (size_t)count);
    deliver_frames(channel);
}

void channel_pause(Channel *channel)
{
    channel->is_paused = true;
    uv_read_stop((uv_stream_t *)&channel->pipe);
}

void channel_resume(Channel *channel)
{
    channel->is_paused = false;
    if (channel->events)
        uv_read_start((uv_stream_t *)&channel->pipe, on_allocate, on_read);
    deliver_frames(channel);
}

size_t channel_unread_bytes(const Channel *channel)
{
    return channel->input.size;
}

Channel *channel_open(uv_loop_t *loop, int descriptor, const ChannelEvents *events, void *owner)
{
    Channel *channel = memory_zeroed(1, sizeof *channel);

    channel->events = events;
    channel->owner = owner;
    uv_pipe_init(loop, &channel->pipe, 0);
    channel->pipe.data = channel;
    uv_pipe_open(&channel->pipe, descriptor);
    uv_read_start((uv_stream_t *)&channel->pipe, on_allocate, on_read);
    return channel;
}

static void on_written(uv_write_t *request, int status)
{
    Write *write = (Write *)request;
    Channel *channel = request->handle->data;

    buffer_free(&write->frame);
    free(write);
    if (status < 0)
        end(channel, NULL);
    else if (channel->events && channel->events->drained && !channel_unsent_bytes(channel))
        channel->events->drained(channel->owner);
}

void channel_send(Channel *channel, Buffer *frame)
{
    uv_stream_t *stream = (uv_stream_t *)&channel->pipe;
    uv_buf_t part = uv_buf_init(frame->data, (unsigned)frame->size);
    int written = uv_try_write(stream, &part, 1);

    if (written > 0)
        part = uv_buf_init(part.base + written, (unsigned)part.len - (unsigned)written);
    if (part.len) {
        Write *write = memory_zeroed(1, sizeof *write);
        if (uv_write(&write->request, stream, &part, 1, on_written) == 0) {
            write->frame = *frame;
            *frame = (Buffer){};
        } else {
            free(write);
        }
    }
    buffer_free(frame);
}

void channel_send_header(Channel *channel, cJSON *header)
{
    Buffer frame = {};

    if (frame_encode(&frame, header, NULL, 0))
        channel_send(channel, &frame);
}

size_t channel_unsent_bytes(const Channel *channel)
{
    return uv_stream_get_write_queue_size((const uv_stream_t *)&channel->pipe);
}

static void on_closed(uv_handle_t *handle)
{
    Channel *channel = handle->data;

    buffer_free(&channel->input);
    free(channel);
}

void channel_close(Channel *channel)
{
    channel->events = NULL;
    uv_close((uv_handle_t *)&channel->pipe, on_closed);
}
