#include "client/stream.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    READ_SIZE = 128 * 1024
};

struct Stream {
    int descriptor;
};

Stream *stream_open(int descriptor)
{
    Stream *stream = memory_zeroed(1, sizeof *stream);

    stream->descriptor = descriptor;
    return stream;
}

void stream_close(Stream *stream)
{
    if (stream)
        close(stream->descriptor);
    free(stream);
}

size_t stream_send(Stream *stream, Bytes bytes)
{
    ssize_t count = send(stream->descriptor, bytes.data, bytes.size, MSG_NOSIGNAL);

    return count < 0 ? 0 : (size_t)count;
}

bool stream_receive(Stream *stream, Buffer *input)
{
    ssize_t count = recv(stream->descriptor, buffer_reserve(input, READ_SIZE), READ_SIZE, 0);

    if (count < 0)
        return errno == EAGAIN || errno == EINTR;
    buffer_commit(input, (size_t)count);
    return count > 0;
}

int stream_waitable(Stream *stream, bool has_more_to_send)
{
    return stream ? stream->descriptor : -1;
}

short stream_events(bool has_more_to_send)
{
    return has_more_to_send ? POLLIN | POLLOUT : POLLIN;
}

bool stream_wait(Stream *stream, bool has_more_to_send, int other, int milliseconds)
{
    struct pollfd watched[] = {
        {other, POLLIN, 0},
        {stream_waitable(stream, has_more_to_send), stream_events(has_more_to_send), 0},
    };

    poll(watched, COUNT_OF(watched), milliseconds);
    return watched[0].revents != 0;
}
