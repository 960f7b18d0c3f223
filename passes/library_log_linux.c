#include "passes/library_log.h"

#include <stdio.h>
#include <unistd.h>

#include "support/file.h"

static FILE *real_stderr;

static ssize_t take_text(void *log, const char *text, size_t size)
{
    Bytes written = {text, size};

    /* The process is about to abort, and these are its last words. */
    if (bytes_contain(written, "Assertion"))
        file_write_descriptor(STDERR_FILENO, written);
    buffer_append_bytes(log, written);
    return (ssize_t)size;
}

void library_log_begin(Buffer *log)
{
    FILE *capture = fopencookie(log, "w", (cookie_io_functions_t){.write = take_text});

    if (!capture)
        abort();
    setvbuf(capture, NULL, _IOLBF, 0);
    real_stderr = stderr;
    stderr = capture;
}

void library_log_end(void)
{
    FILE *capture = stderr;

    stderr = real_stderr;
    fclose(capture);
}
