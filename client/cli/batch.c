/* The batch command: each line of a file is one compile, convert, glslc or dxc command. */

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "client/cli/flags.h"
#include "client/cli/runner.h"
#include "client/cli/subcommands.h"
#include "client/cli/words.h"
#include "support/file.h"

enum {
    LARGEST_FILE_MIB = 2048
};

typedef struct {
    scd_client *client;
    const char *path;
    Bytes rest;
    size_t line_number;
} Batch;

/* Skips blank lines and comments. */
static bool take_job_line(Batch *batch, Bytes *line)
{
    while (bytes_take_line(&batch->rest, line)) {
        batch->line_number++;
        while (line->size && strchr(" \t", line->data[0]))
            *line = bytes_skip(*line, 1);
        if (line->size && line->data[0] != '#')
            return true;
    }
    return false;
}

static bool next_command(void *context, Command *command)
{
    Batch *batch = context;
    StringList words = {};
    Bytes line;

    if (!take_job_line(batch, &line))
        return false;
    const char *problem = words_split(line, &words);
    if (problem)
        report_error(&command->report, EXIT_USAGE, "%s", problem);
    else
        subcommand_parse_job(batch->client, &words, command);
    command->line = batch->line_number;
    string_list_free(&words);
    return true;
}

static void note_failed_line(void *context, Command *command, scd_result *const *results)
{
    const Batch *batch = context;

    if (command->report.exit_code)
        buffer_printf(&command->report.err, "%s:%zu: note: this job failed\n", batch->path,
                      command->line);
}

static bool read_batch(const char *path, Buffer *text, Report *report)
{
    const size_t limit = (size_t)LARGEST_FILE_MIB << 20;

    if (!path)
        return report_error(report, EXIT_USAGE, "no batch file; see --help");
    int error = strcmp(path, "-") == 0 ? file_read_descriptor(STDIN_FILENO, limit, text)
                                       : file_read(path, limit, text);
    if (error == EFBIG)
        return report_error(report, EXIT_USAGE, "'%s' is larger than the limit of %d MiB", path,
                            LARGEST_FILE_MIB);
    if (error)
        return report_error(report, EXIT_USAGE, "cannot read '%s': %s", path, strerror(error));
    words_mend_line_ends(text);
    return !text->size || !memchr(text->data, '\0', text->size) ||
           report_error(report, EXIT_USAGE, "'%s' holds NUL bytes; save it as UTF-8", path);
}

static int run(scd_client *client, const char *path, Bytes text, unsigned flags)
{
    Batch batch = {client, path, bytes_without_bom(text), 0}, counter = batch;
    Feed feed = {next_command, note_failed_line, &batch, 0, flags};

    for (Bytes line; take_job_line(&counter, &line);)
        feed.total++;

    Tally tally = runner_run(client, &feed);
    tally_print(&tally);
    return tally.exit_code;
}

int batch_main(scd_client *client, const StringList *arguments)
{
    static const Flag flags[] = {
        {"--no-cache", NULL, "really compile every job", SCD_NO_CACHE, NULL, NULL},
        {"--verify", NULL, "compile each job again under another heap layout, and compare",
         SCD_VERIFY, NULL, NULL},
        {"--explain", NULL, "say why each job was compiled or reused", SCD_EXPLAIN, NULL, NULL},
        {},
    };
    Report report = {};
    FlagReader reader = {
        .usage =
            "Usage: shaderc-cli batch FILE [OPTIONS]\n"
            "Each line of FILE (- for standard input) is one compile, convert, glslc or dxc\n"
            "command, such as: glslc -O sky.frag -o sky.spv\n"
            "Quotes group words, and # starts a comment line. A failure does not stop the rest.",
        .flags = flags,
        .words = arguments,
        .report = &report,
    };
    const char *path = NULL;
    unsigned chosen = 0;
    Buffer text = {};

    if (flags_read_simple(&reader, &chosen, &path) && read_batch(path, &text, &report))
        report_raise(&report, run(client, path, buffer_bytes(&text), chosen));
    report_print(&report);
    buffer_free(&text);
    return report.exit_code;
}
