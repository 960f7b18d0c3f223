/* The frames that a client sends, reading from the disk what they carry. */
#pragma once

#include "client/client.h"

/* `may_replace` lets a daemon of another build stop, to make way for one of ours. */
void encode_hello(Buffer *output, bool may_replace);

/* False when the call is too large for a frame. */
bool encode_call(Buffer *output, Call *call);

/* Answers a "read". `asker` is the call that it names, or NULL if that has ended. */
void encode_file(Buffer *output, const cJSON *question, const Call *asker);
