/* A read is always under way, and at most one write. Both report to one event. */
#include "client/stream.h"

#include <io.h>

#include "support/win32.h"

enum {
    READ_SIZE = 128 * 1024,
    MOST_WRITTEN = 1024 * 1024
};

typedef struct {
    OVERLAPPED progress;
    bool was_started;
    Buffer bytes;
} Transfer;

struct Stream {
    int descriptor;
    HANDLE pipe, event;
    Transfer read, write;
};

static bool is_under_way(const Transfer *transfer)
{
    return transfer->was_started && !HasOverlappedIoCompleted(&transfer->progress);
}

static void start_reading(Stream *stream)
{
    Transfer *read = &stream->read;

    read->progress = (OVERLAPPED){.hEvent = stream->event};
    read->was_started = ReadFile(stream->pipe, buffer_reserve(&read->bytes, READ_SIZE), READ_SIZE,
                                 NULL, &read->progress) ||
                        GetLastError() == ERROR_IO_PENDING;
}

Stream *stream_open(int descriptor)
{
    Stream *stream = memory_zeroed(1, sizeof *stream);

    stream->descriptor = descriptor;
    stream->pipe = handle_of_descriptor(descriptor);
    stream->event = CreateEventW(NULL, TRUE, FALSE, NULL);
    start_reading(stream);
    return stream;
}

void stream_close(Stream *stream)
{
    if (!stream)
        return;
    CancelIoEx(stream->pipe, NULL);
    while (is_under_way(&stream->read) || is_under_way(&stream->write))
        WaitForSingleObject(stream->event, 1);
    _close(stream->descriptor);
    CloseHandle(stream->event);
    buffer_free(&stream->read.bytes);
    buffer_free(&stream->write.bytes);
    free(stream);
}

size_t stream_send(Stream *stream, Bytes bytes)
{
    Transfer *write = &stream->write;

    if (is_under_way(write))
        return 0;
    write->bytes.size = 0;
    buffer_append(&write->bytes, bytes.data, bytes.size < MOST_WRITTEN ? bytes.size : MOST_WRITTEN);
    write->progress = (OVERLAPPED){.hEvent = stream->event};
    write->was_started = WriteFile(stream->pipe, write->bytes.data, (DWORD)write->bytes.size, NULL,
                                   &write->progress) ||
                         GetLastError() == ERROR_IO_PENDING;
    return write->was_started ? write->bytes.size : 0;
}

bool stream_receive(Stream *stream, Buffer *input)
{
    Transfer *read = &stream->read;
    DWORD count = 0;

    if (is_under_way(read))
        return true;
    if (!read->was_started || !GetOverlappedResult(stream->pipe, &read->progress, &count, FALSE))
        return false;
    buffer_append(input, read->bytes.data, count);
    start_reading(stream);
    return true;
}

int stream_waitable(Stream *stream, bool has_more_to_send)
{
    if (!stream)
        return -1;
    /* Starting one transfer clears the sign that the other gave. */
    ResetEvent(stream->event);
    if (!is_under_way(&stream->read) || (has_more_to_send && !is_under_way(&stream->write)))
        SetEvent(stream->event);
    return HandleToLong(stream->event);
}

short stream_events(bool has_more_to_send)
{
    return 0;
}

bool stream_wait(Stream *stream, bool has_more_to_send, int other, int milliseconds)
{
    DWORD time = milliseconds < 0 ? INFINITE : (DWORD)milliseconds, count = 0;
    HANDLE watched[2];

    if (other != -1)
        watched[count++] = LongToHandle(other);
    if (stream)
        watched[count++] = LongToHandle(stream_waitable(stream, has_more_to_send));
    if (!count)
        Sleep(time);
    return count && WaitForMultipleObjects(count, watched, FALSE, time) == WAIT_OBJECT_0 &&
           other != -1;
}
