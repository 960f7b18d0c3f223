#include "client/cli/progress.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/clock.h"
#include "support/locations.h"

enum {
    REDRAW_MICROSECONDS = 50000
};

Progress progress_start(size_t total)
{
    const char *terminal = environment_value("TERM");
    bool can_draw = total && isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);

    return (Progress){.total = can_draw ? total : 0};
}

void progress_update(Progress *progress, size_t done, size_t failed)
{
    static const char full[] = "##############################";
    const size_t width = sizeof full - 1;

    if (!progress->total || clock_microseconds() < progress->next_draw_time)
        return;
    fprintf(stderr, "\r[%-*.*s] %zu/%zu", (int)width, (int)(width * done / progress->total), full,
            done, progress->total);
    if (failed)
        fprintf(stderr, ", %zu failed", failed);
    progress->is_shown = true;
    progress->next_draw_time = clock_microseconds() + REDRAW_MICROSECONDS;
}

void progress_erase(Progress *progress)
{
    if (progress->is_shown)
        fputs("\r\033[K", stderr);
    progress->is_shown = false;
}
