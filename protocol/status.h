/* How a job ended: its name on the wire and the exit status that it stands for. */
#pragma once

typedef enum {
    STATUS_OK,
    STATUS_COMPILE_ERROR, /* the compiler refused the input */
    STATUS_FILE_ERROR,    /* the source cannot be read */
    STATUS_BAD_REQUEST,   /* an unknown option, no such chain, a missing toolchain */
    STATUS_CRASHED,
    STATUS_LIMIT,
    STATUS_MISMATCH, /* verification gave other bytes */
    STATUS_UNAVAILABLE,
    STATUS_CANCELLED,
    STATUS_COUNT,
} Status;

enum {
    EXIT_DONE = 0,
    EXIT_COMPILE_ERROR = 1,
    EXIT_USAGE = 2,
    EXIT_CRASH_OR_LIMIT = 3,
    EXIT_NO_DAEMON = 4,
    EXIT_INTERRUPTED = 130,
};

const char *status_name(Status status);
bool status_from_name(const char *name, Status *status);
int status_exit_code(Status status);
