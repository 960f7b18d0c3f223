/* A result, and which of its job's files went into it. It starts as {} and owns everything in it.
 * As a frame, it is what the caches hold and what the farm replies. */
#pragma once

#include "protocol/result.h"

typedef struct {
    Result result;
    size_t *reads; /* indexes into the job's files, in the order of reading, without the source */
    size_t read_count;
} Outcome;

void outcome_add_read(Outcome *outcome, size_t index);

/* Whether it is the compiler's own word on the job, and not a crash, a limit or a missing file. */
bool outcome_is_verdict(const Outcome *outcome);

/* As result_encode does. */
bool outcome_encode(Buffer *output, cJSON *header, const Outcome *outcome);
/* False unless it is well-formed for a job with that many files. Free the outcome either way. */
bool outcome_decode(const Frame *frame, size_t file_count, Outcome *outcome);

void outcome_free(Outcome *outcome);
