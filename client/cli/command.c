#include "client/cli/command.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "client/cli/bundle_store.h"
#include "protocol/bundle.h"
#include "protocol/plain_command.h"
#include "support/file.h"

void command_add_request(Command *command, scd_request *request)
{
    command->requests = memory_extend(command->requests, command->request_count, sizeof request);
    command->requests[command->request_count++] = request;
}

void command_free(Command *command)
{
    for (size_t i = 0; i < command->request_count; i++)
        scd_request_free(command->requests[i]);
    free(command->requests);
    string_list_free(&command->outputs);
    buffer_free(&command->report.out);
    buffer_free(&command->report.err);
    if (command->free_state)
        command->free_state(command->state);
    *command = (Command){};
}

void report_raise(Report *report, int exit_code)
{
    if (exit_code > report->exit_code)
        report->exit_code = exit_code;
}

bool report_error(Report *report, int exit_code, const char *format, ...)
{
    va_list arguments;

    buffer_append_string(&report->err, "shaderc-cli: error: ");
    va_start(arguments, format);
    buffer_vprintf(&report->err, format, arguments);
    va_end(arguments);
    buffer_append_string(&report->err, "\n");
    report_raise(report, exit_code);
    return false;
}

bool report_bundle(Report *report, const char *lead, const scd_result *result)
{
    char *path = bundle_save(output_bytes(result, OUTPUT_REPLAY));

    if (!path)
        return false;
    buffer_printf(&report->err, "%sreplay with: shaderc-cli replay ", lead);
    shell_append_word(&report->err, path);
    free(path);
    return true;
}

void report_explanation(Report *report, const scd_result *result)
{
    const char *source = scd_result_read_path(result, 0);

    if (scd_result_explanation(result)[0] && source)
        buffer_printf(&report->err, "%s: note: %s\n", source, scd_result_explanation(result));
}

bool report_result(Report *report, const scd_result *result)
{
    buffer_append_string(&report->err, scd_result_diagnostics(result));
    if (scd_result_message(result)[0]) {
        buffer_append_string(&report->err, scd_result_message(result));
        report_bundle(report, "; ", result);
        buffer_append_string(&report->err, "\n");
    }
    report_explanation(report, result);
    report_raise(report, status_exit_code((Status)scd_result_status(result)));
    return scd_result_status(result) == SCD_OK;
}

bool report_write_file(Report *report, const char *path, Bytes contents)
{
    if (strcmp(path, "-") == 0) {
        buffer_append_bytes(&report->out, contents);
        return true;
    }
    int error = file_replace(path, contents);
    return !error ||
           report_error(report, EXIT_COMPILE_ERROR, "cannot write '%s': %s", path, strerror(error));
}

void report_print(Report *report)
{
    int error = file_write_descriptor(STDOUT_FILENO, buffer_bytes(&report->out));

    if (error)
        report_error(report, EXIT_COMPILE_ERROR, "cannot write to standard output: %s",
                     strerror(error));
    file_write_descriptor(STDERR_FILENO, buffer_bytes(&report->err));
    buffer_free(&report->out);
    buffer_free(&report->err);
}

bool output_is_file(const char *path)
{
    return strcmp(path, "-") != 0 && !string_starts_with(path, "/dev/std") &&
           (SYSTEM_IS_WINDOWS ? strcasecmp : strcmp)(path, NULL_DEVICE) != 0;
}

Bytes output_bytes(const scd_result *result, const char *name)
{
    Bytes bytes;

    bytes.data = scd_result_output(result, name, &bytes.size);
    return bytes;
}
