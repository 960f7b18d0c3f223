/* A progress bar on standard error. It shows only on a terminal. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t total; /* 0 for no bar */
    uint64_t next_draw_time;
    bool is_shown;
} Progress;

Progress progress_start(size_t total);
void progress_update(Progress *progress, size_t done, size_t failed);
/* Makes way for other output. */
void progress_erase(Progress *progress);
