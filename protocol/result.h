/* What a job produced. A Result starts as {}, a success with no outputs, and owns everything in
 * it. */
#pragma once

#include "protocol/frame.h"
#include "protocol/status.h"

#define OUTPUT_OBJECT "object"
#define OUTPUT_REFLECTION "reflection"

/* Which other jobs would have had this result. Each level is narrower than the one before. */
typedef enum {
    SHARING_SAME_TEXT,    /* those whose compiler sees the same tokens, wherever they stand */
    SHARING_SAME_FILES,   /* ... in the same paths and bytes; unused defines may still differ */
    SHARING_SAME_REQUEST, /* only the same request on the same files */
    SHARING_NONE,         /* none: it depends on the clock */
} Sharing;

typedef struct {
    char *name;
    char *file_name; /* a bare name that the compiler suggests, or NULL */
    Buffer data;
} Output;

typedef struct {
    Status status;
    char *message;      /* ours, on one line and without the source's path; or NULL */
    Buffer diagnostics; /* the compiler's own text */
    unsigned warning_count, error_count;
    Output outputs[LIMIT_BLOBS - 1];
    size_t output_count;
    Sharing sharing;
    bool paused;           /* only from a worker to the daemon: "object" is half-done work */
    uint64_t microseconds; /* what compiling took, also when the result is reused */
} Result;

/* Sets the status and the message. Returns false, for `return result_fail(...)`. */
PRINTF_LIKE(3, 4) bool result_fail(Result *result, Status status, const char *format, ...);

/* Copies the bytes, in place of any output of that name. */
Output *result_set_output(Result *result, const char *name, Bytes data);
/* NULL when there is none. */
const Output *result_output(const Result *result, const char *name);

/* Narrows `sharing`; never widens it. */
void result_limit_sharing(Result *result, Sharing sharing);

/* Whether a user could tell them apart. */
bool result_equal(const Result *left, const Result *right);

/* Adds the result to `header`, then does as frame_encode does. */
bool result_encode(Buffer *output, cJSON *header, const Result *result);
/* False when the frame is no well-formed result. Free the result either way. */
bool result_decode(const Frame *frame, Result *result);

/* `copy` holds nothing yet. */
void result_copy(Result *copy, const Result *result);
void result_free(Result *result);
