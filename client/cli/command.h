/* One command line that compiles: its requests, and what to do with their results. Parsers and
 * finishers print nothing themselves, so a command runs alike alone, in a batch or in a build. */
#pragma once

#include <shaderc-client.h>

#include "protocol/status.h"
#include "support/string_list.h"

/* What a command has to say, and how it ends. */
typedef struct {
    Buffer out;
    Buffer err;
    int exit_code;
} Report;

typedef struct Command Command;

/* Starts as {}. With no requests (a usage error, --help), the report is the whole answer. */
struct Command {
    scd_request **requests;
    size_t request_count;
    StringList outputs; /* the files that it will write, so that their readers can wait */
    Report report;
    size_t line; /* in a batch file */

    /* Writes the files and fills in the report. `results` matches `requests`. */
    void (*finish)(Command *command, scd_result *const *results);
    void *state;
    void (*free_state)(void *state);
};

/* `arguments` are those after the command's name; the command copies what it keeps. The client is
 * there for what only the daemon knows, such as a compiler's version. */
typedef void CommandParser(scd_client *client, const StringList *arguments, Command *command);

CommandParser compile_parse, convert_parse, glslc_parse, dxc_parse;

/* The command takes the request over. */
void command_add_request(Command *command, scd_request *request);
void command_free(Command *command);

/* Raises the exit code; never lowers it. */
void report_raise(Report *report, int exit_code);

/* Adds the line "shaderc-cli: error: ..." and raises the exit code. Returns false. */
PRINTF_LIKE(3, 4) bool report_error(Report *report, int exit_code, const char *format, ...);

/* Adds the result's diagnostics, message and explanation, and raises the exit code to suit its
 * status. Returns whether the job succeeded. */
bool report_result(Report *report, const scd_result *result);
void report_explanation(Report *report, const scd_result *result);
/* Saves the result's replay bundle, if it has one, and after `lead` says how to run it. */
bool report_bundle(Report *report, const char *lead, const scd_result *result);

/* Replaces a file whole, or appends to the report's standard output for "-". A failure is reported
 * with its cause. */
bool report_write_file(Report *report, const char *path, Bytes contents);

/* Writes both streams out, and empties them. */
void report_print(Report *report);

/* False for the standard streams and /dev/null, which many outputs may share. */
bool output_is_file(const char *path);

/* An output's bytes; `data` is NULL when there is no such output. */
Bytes output_bytes(const scd_result *result, const char *name);

/* Appends "target: files that the job read", escaped for make and ninja. A path that neither can
 * express, such as one with a line break, is reported and gives false. */
bool depfile_append(Buffer *depfile, const char *target, const scd_result *result, Report *report);
/* Appends the rule that DXC wrote, in its layout, with the escapes that it leaves out. */
bool depfile_escape_dxc_rule(Buffer *depfile, Bytes rule, Report *report);
