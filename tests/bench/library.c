/* library JOBS: compiles through libshaderc-client, pipelined, in one scope. A job's arguments are
 * its format, its target, and then -DDEFINE, -IDIRECTORY and OPTION=VALUE in any order. */
#include <shaderc-client.h>
#include <stdio.h>
#include <string.h>

#include "tests/bench/job_file.h"

enum {
    FIELD_FORMAT = FIELD_ARGUMENTS,
    FIELD_TARGET,
    FIELD_SETTINGS,
    WINDOW = 256,
};

static void submit(scd_client *client, Job *job)
{
    scd_request *request = scd_request_new(job->fields[FIELD_SOURCE], job->fields[FIELD_TARGET]);

    scd_request_set_format(request, job->fields[FIELD_FORMAT]);
    for (size_t i = FIELD_SETTINGS; i < job->count; i++) {
        char *value = job->fields[i];

        if (string_starts_with(value, "-D")) {
            scd_request_add_define(request, value + 2);
        } else if (string_starts_with(value, "-I")) {
            scd_request_add_include_dir(request, value + 2);
        } else {
            const char *name = job_take_part(&value, '=');
            scd_request_add_option(request, name, value);
        }
    }
    scd_submit(client, request, job);
    scd_request_free(request);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        job_give_up("usage: %s JOBS", argv[0]);

    size_t count, submitted = 0;
    Job *jobs = job_file_read(argv[1], &count);
    scd_client *client = scd_client_new(NULL);

    scd_scope_open(client);
    for (size_t finished = 0; finished < count; finished++) {
        while (submitted < count && submitted < finished + WINDOW)
            submit(client, &jobs[submitted++]);

        scd_result *result = scd_wait_result(client);
        Bytes object = {};

        object.data = scd_result_output(result, "object", &object.size);
        if (scd_result_status(result) == SCD_OK)
            job_write_output(scd_result_tag(result), object);
        else
            fprintf(stderr, "%s%s\n", scd_result_diagnostics(result), scd_result_message(result));
        scd_result_free(result);
    }
    scd_client_free(client);
    return 0;
}
