/* What a job's process may do: compute, allocate, and talk on the descriptors that it was given.
 * Functions return 0 or an errno value. */
#pragma once

#include <stddef.h>

/* For a warm template, inherited by its jobs: no environment, no core files, no privileges, and no
 * file system where the kernel has Landlock. */
int sandbox_confine_template(void);

/* For a job: every system call off a short list fails with EPERM. */
int sandbox_confine_job(void);

/* Should memory run out all the same, the kernel then takes a worker, which is replaced. */
void sandbox_volunteer_for_oom_killer(void);

/* The Landlock version of the kernel, or 0. */
int sandbox_landlock_version(void);

/* Caps the stack of this process and its children, and has an overflow end them with
 * JOB_EXIT_OUT_OF_STACK. Call it from near the top of the stack. */
void sandbox_guard_stack(size_t size);
