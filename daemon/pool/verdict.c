#include "daemon/pool/verdict.h"

#include "protocol/control.h"

void verdict_on_exit(unsigned status, unsigned stack_mib, Result *failure)
{
    if (status == JOB_EXIT_OUT_OF_STACK)
        result_fail(failure, STATUS_CRASHED,
                    "compiler crashed: it overflowed its stack of %u MiB (limits.job_stack_mib)",
                    stack_mib);
    else if (status == JOB_EXIT_NO_SANDBOX)
        result_fail(failure, STATUS_CRASHED,
                    "the job was not run: its sandbox could not be set up");
    else if (status >> 31)
        result_fail(failure, STATUS_CRASHED, "compiler crashed (exception 0x%08x)", status);
    else
        result_fail(failure, STATUS_CRASHED, "compiler crashed (exit status %u, without a result)",
                    status);
}

void verdict_on_timeout(bool was_warm, unsigned job_seconds, Result *failure)
{
    if (was_warm)
        result_fail(failure, STATUS_LIMIT, "compiler stopped after %u s (limits.job_seconds)",
                    job_seconds);
    else
        result_fail(failure, STATUS_CRASHED, "the compiler did not start within %d s",
                    WARM_UP_SECONDS);
}

void verdict_end_last_words(Result *failure)
{
    Buffer *words = &failure->diagnostics;

    if (words->size && words->data[words->size - 1] != '\n')
        buffer_append_string(words, "\n");
}
