#include "daemon/log.h"

#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "support/file.h"

/* So that a line stays within what a pipe takes whole. */
enum {
    LONGEST_VALUE = 900
};

static void append_quoted(Buffer *line, const char *text)
{
    buffer_append_string(line, "\"");
    for (size_t start = line->size; *text && line->size - start < LONGEST_VALUE; text++) {
        unsigned char byte = (unsigned char)*text;
        if (byte < ' ' || byte == 0x7F)
            buffer_printf(line, "\\u%04x", byte);
        else
            buffer_printf(line, byte == '"' || byte == '\\' ? "\\%c" : "%c", byte);
    }
    buffer_append_string(line, "\"");
}

void log_event(const char *level, const char *event, ...)
{
    char stamp[sizeof "YYYY-MM-DDThh:mm:ssZ"] = "";
    time_t now = time(NULL);
    struct tm parts;
    Buffer line = {0};
    va_list fields;

    strftime(stamp, sizeof stamp, "%FT%TZ", gmtime_r(&now, &parts));
    buffer_printf(&line, "time=%s level=%s event=%s", stamp, level, event);
    va_start(fields, event);
    for (const char *name; (name = va_arg(fields, const char *));) {
        const char *value = va_arg(fields, const char *);
        if (value) {
            buffer_printf(&line, " %s=", name);
            append_quoted(&line, value);
        }
    }
    va_end(fields);
    buffer_append_string(&line, "\n");
    /* A reader that has stopped must not stop the daemon. */
    if (poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, 0) > 0)
        file_write_descriptor(STDERR_FILENO, buffer_bytes(&line));
    buffer_free(&line);
}
