/* What is wrong with a job before any compiler sees it. */
#pragma once

#include "daemon/job.h"

/* For a job whose source is settled. On failure, says why in `result`. */
bool job_check(const Job *job, Result *result);

/* Whether a compiler can be given this answer: found, or simply not there. */
bool file_check(const File *file, Result *result);
