#include "tests/bench/job_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/file.h"

void job_give_up(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _exit(2);
}

char *job_take_part(char **rest, char separator)
{
    char *part = *rest;

    *rest = part ? strchr(part, separator) : NULL;
    if (*rest)
        *(*rest)++ = '\0';
    return part;
}

Job *job_file_read(const char *path, size_t *count)
{
    static Buffer text;
    static Job *jobs;
    int error = file_read(path, SIZE_MAX, &text);

    if (error)
        job_give_up("%s: %s", path, strerror(error));
    *count = 0;
    for (char *rest = text.data, *line; (line = job_take_part(&rest, '\n')) && *line;) {
        Job job = {};

        for (;; job.count++) {
            job.fields = memory_extend(job.fields, job.count, sizeof *job.fields);
            job.fields[job.count] = job_take_part(&line, '\t');
            if (!job.fields[job.count])
                break;
        }
        jobs = memory_extend(jobs, *count, sizeof *jobs);
        jobs[(*count)++] = job;
    }
    return jobs;
}

size_t job_parallelism(const char *text)
{
    long count = strtol(text, NULL, 10);

    if (count < 1)
        job_give_up("'%s' is not a number of jobs to run at once", text);
    return (size_t)count;
}

/* Plainly, as the compilers' own programs do: a peer should not pay for a rename. */
void job_write_output(const Job *job, Bytes contents)
{
    const char *path = job->fields[FIELD_OUTPUT];
    FILE *file = fopen(path, "wb");

    if (!file || fwrite(contents.data, 1, contents.size, file) != contents.size || fclose(file))
        job_give_up("%s: %s", path, strerror(errno));
}
