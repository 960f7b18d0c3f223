/* Words for how a job's process failed. */
#pragma once

#include "protocol/result.h"

enum {
    START_SECONDS = 50,
    WARM_UP_SECONDS = 120,
    LAST_WORDS_SIZE = 4096
};

void verdict_on_exit(unsigned status, unsigned stack_mib, Result *failure);
void verdict_on_timeout(bool was_warm, unsigned job_seconds, Result *failure);

/* Call once what the process wrote to its standard error is in the diagnostics. */
void verdict_end_last_words(Result *failure);
