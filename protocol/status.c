#include "protocol/status.h"

#include <string.h>

static const struct {
    const char *name;
    int exit_code;
} statuses[STATUS_COUNT] = {
    [STATUS_OK] = {"ok", EXIT_DONE},
    [STATUS_COMPILE_ERROR] = {"compile-error", EXIT_COMPILE_ERROR},
    [STATUS_FILE_ERROR] = {"file-error", EXIT_COMPILE_ERROR},
    [STATUS_BAD_REQUEST] = {"bad-request", EXIT_USAGE},
    [STATUS_CRASHED] = {"crashed", EXIT_CRASH_OR_LIMIT},
    [STATUS_LIMIT] = {"limit", EXIT_CRASH_OR_LIMIT},
    [STATUS_MISMATCH] = {"mismatch", EXIT_CRASH_OR_LIMIT},
    [STATUS_UNAVAILABLE] = {"unavailable", EXIT_NO_DAEMON},
    [STATUS_CANCELLED] = {"cancelled", EXIT_INTERRUPTED},
};

const char *status_name(Status status)
{
    return statuses[status].name;
}

bool status_from_name(const char *name, Status *status)
{
    for (Status each = 0; name && each < STATUS_COUNT; each++) {
        if (strcmp(statuses[each].name, name) == 0) {
            *status = each;
            return true;
        }
    }
    return false;
}

int status_exit_code(Status status)
{
    return statuses[status].exit_code;
}
