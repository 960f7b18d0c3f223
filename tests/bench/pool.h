/* The peer that we are measured against: a compiler library on a pool of threads in one process.
 * pool.c has the threads; each pool_*.c supplies a compiler. */
#pragma once

#include "tests/bench/job_file.h"

/* Called once, before any thread starts. */
void pool_load_compiler(void);

/* Compiles with the job's arguments, which are the compiler's own, and writes its output. A shader
 * with errors gets none. Called on every thread at once. */
void pool_compile(const Job *job, Bytes source);
