/* Collects what a library writes to stderr, for one that has no other way to say what it skipped.
 * One capture at a time. */
#pragma once

#include "support/bytes.h"

void library_log_begin(Buffer *log);
void library_log_end(void);
