/* Cuts a stream into the JSON objects that Bazel sends. Nothing parts one from the next, not even
 * a line break in some versions, so their own structure does. It starts as {}. */
#pragma once

#include "support/bytes.h"

typedef struct {
    Buffer text;    /* the caller appends what arrives, and frees it */
    size_t start;   /* of the object in hand */
    size_t scanned; /* how far `text` has been looked at */
    size_t depth;   /* of the braces there */
    bool in_string, is_escaped;
} BazelInput;

/* Returns what is wrong with the stream, or NULL. *object is the next whole object, which lasts
 * until the next call or append; it is empty when more must arrive first. */
const char *bazel_input_take(BazelInput *input, Bytes *object);
