/* The client's end of a connection. No call blocks but stream_wait. */
#pragma once

#include "support/bytes.h"

typedef struct Stream Stream;

/* Takes over what socket_connect gave. */
Stream *stream_open(int descriptor);
/* Accepts NULL. */
void stream_close(Stream *stream);

/* Returns how many of the bytes it took. A failure shows when receiving. */
size_t stream_send(Stream *stream, Bytes bytes);
/* Appends what has come, which may be nothing. False at the end. */
bool stream_receive(Stream *stream, Buffer *input);

/* What to wait on: a descriptor and poll()'s events, or on Windows an event's handle. */
int stream_waitable(Stream *stream, bool has_more_to_send);
short stream_events(bool has_more_to_send);

/* Waits for the stream, which may be NULL, or for another waitable, which may be -1. Returns
 * whether that one is ready. A negative time is for ever. */
bool stream_wait(Stream *stream, bool has_more_to_send, int other, int milliseconds);
