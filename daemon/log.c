#include "daemon/log.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#include "daemon/machine.h"
#include "support/file.h"
#include "support/utf8.h"

/* So that a line stays within what a pipe takes whole. */
enum {
    LONGEST_VALUE = 900
};

static void append_quoted(Buffer *line, const char *text)
{
    Buffer escaped = {};
    size_t size = strnlen(text, LONGEST_VALUE);

    /* Cut before escaping, so that no escape is cut in two. */
    for (utf8_append_escaped(&escaped, (Bytes){text, size}); escaped.size > LONGEST_VALUE;
         utf8_append_escaped(&escaped, (Bytes){text, size})) {
        size = size * LONGEST_VALUE / escaped.size;
        escaped.size = 0;
    }
    buffer_printf(line, "\"%s\"", buffer_string(&escaped));
    buffer_free(&escaped);
}

void log_event(const char *level, const char *event, ...)
{
    char stamp[sizeof "YYYY-MM-DDThh:mm:ssZ"] = "";
    time_t now = time(NULL);
    struct tm parts;
    Buffer line = {};
    va_list fields;

    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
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
    if (machine_log_has_room())
        file_write_descriptor(STDERR_FILENO, buffer_bytes(&line));
    buffer_free(&line);
}
