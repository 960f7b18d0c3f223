/* A worker's standard error is a file of its own, so what was written there is read back. */
#include "passes/library_log.h"

#include <io.h>
#include <stdio.h>
#include <unistd.h>

#include "protocol/limits.h"
#include "support/file.h"

static Buffer *capture;
static long start;

void library_log_begin(Buffer *log)
{
    fflush(stderr);
    capture = log;
    start = _isatty(STDERR_FILENO) ? -1 : _lseek(STDERR_FILENO, 0, SEEK_CUR);
}

void library_log_end(void)
{
    fflush(stderr);
    if (start >= 0 && _lseek(STDERR_FILENO, start, SEEK_SET) == start)
        file_read_descriptor(STDERR_FILENO, LIMIT_FILE_BYTES, capture);
}
