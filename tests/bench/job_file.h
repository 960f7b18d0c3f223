/* The job files that bench.py writes for its C programs: a job to a line, its fields parted by
 * tabs. The jobs last until the program ends. */
#pragma once

#include "support/bytes.h"

typedef struct {
    char **fields; /* ends with NULL */
    size_t count;
} Job;

/* The first two fields, for the programs that compile. */
enum {
    FIELD_SOURCE,
    FIELD_OUTPUT,
    FIELD_ARGUMENTS,
};

/* Each of these ends the program with status 2 and a message when it fails. */
Job *job_file_read(const char *path, size_t *count);
size_t job_parallelism(const char *text);
void job_write_output(const Job *job, Bytes contents);
[[noreturn]] PRINTF_LIKE(1, 2) void job_give_up(const char *format, ...);

/* As strsep, which Windows lacks. */
char *job_take_part(char **rest, char separator);
