/* The replay command: runs, shows or unpacks the bundle that a crash or a limit left. */

#include <string.h>

#include "client/cli/flags.h"
#include "client/cli/subcommands.h"
#include "client/cli/words.h"
#include "client/request.h"
#include "protocol/bundle.h"
#include "protocol/plain_command.h"
#include "support/file.h"
#include "support/locations.h"

typedef enum {
    RERUN,
    SHOW,
    EXTRACT,
    FOREGROUND,
    DEBUGGER,
    MODE_COUNT
} Mode;

static const Flag flags[] = {
    {"-o", "FILE", "write the output, should the job now succeed", RERUN, NULL, NULL},
    {"--show", NULL, "print the failure, the compiler, the files and the plain command", SHOW, NULL,
     NULL},
    {"--extract", "DIR", "unpack the files, and print the plain command that runs on them", EXTRACT,
     NULL, NULL},
    {"--foreground", NULL, "run in one process, without daemon, sandbox or limits", FOREGROUND,
     NULL, NULL},
    {"--debugger", "COMMAND", "the same, after a command such as 'gdb --args'", DEBUGGER, NULL,
     NULL},
    {},
};

static void rerun(scd_client *client, const Bundle *bundle, const char *output, Report *report)
{
    scd_request *request = memory_zeroed(1, sizeof *request);

    request_copy(&request->fields, &bundle->request);
    request->shuns_disk = true;
    scd_request_add_flags(request, SCD_NO_CACHE);
    scd_request_set_source(request, bundle->contents[0].data, bundle->contents[0].size);
    for (size_t i = 1; i < bundle->paths.count; i++)
        scd_request_add_file(request, bundle->paths.items[i], bundle->contents[i].data,
                             bundle->contents[i].size);

    scd_result *result = scd_compile(client, request);
    /* One bundle of this job is enough. */
    result_set_output(&result->fields, OUTPUT_REPLAY, (Bytes){});
    if (report_result(report, result) && output)
        report_write_file(report, output, output_bytes(result, OUTPUT_OBJECT));
    else if (scd_result_status(result) == SCD_OK)
        buffer_append_string(&report->err, "the job now succeeds\n");
    scd_result_free(result);
    scd_request_free(request);
}

static void show(const Bundle *bundle, Buffer *text)
{
    const char *const fields[][2] = {
        {"failure", bundle->failure}, {"compiler", bundle->compiler}, {"command", bundle->command}};

    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i][1])
            buffer_printf(text, "%s: %s\n", fields[i][0], fields[i][1]);
    for (size_t i = 0; i < bundle->paths.count; i++)
        buffer_printf(text, "file: %s (%zu bytes)\n", bundle->paths.items[i],
                      bundle->contents[i].size);
}

/* The folder, as seen from the top of the unpacked tree, from which no path climbs out. */
static char *starting_folder(const Bundle *bundle)
{
    Buffer folder = {};

    for (size_t i = 0, deepest = 0; i < bundle->paths.count; i++) {
        char *normal = path_normalize(".", bundle->paths.items[i]);
        for (size_t depth = 0; string_starts_with(normal + 3 * depth, "../"); depth++)
            if (depth >= deepest)
                buffer_printf(&folder, "/%zu", ++deepest);
        free(normal);
    }
    return buffer_take_string(&folder);
}

/* An absolute path moves under the starting folder. */
static void make_relative(char **path)
{
    size_t root = path_root_size(*path);

    if (!root)
        return;
    char *relative = string_format(".%s%s", path_is_separator(**path) ? "" : "/", *path);
    /* A drive becomes a folder. */
    if (relative[2] && relative[3] == ':' && root > 1)
        relative[3] = '/';
    free(*path);
    *path = relative;
}

static bool is_named_in_full(const Bundle *bundle, const char *path)
{
    for (size_t i = 0; i < bundle->paths.count; i++)
        if (bytes_contain(bundle->contents[i], path))
            return true;
    return false;
}

static void extract(Bundle *bundle, const char *directory, Report *report)
{
    char *start = starting_folder(bundle);
    Request *request = &bundle->request;

    for (size_t i = 0; !report->exit_code && i < bundle->paths.count; i++) {
        /* Normalized from the root, a path cannot keep a "..". */
        char *relative = path_normalize(".", bundle->paths.items[i]);
        make_relative(&relative);
        char *inside = path_normalize(start[0] ? start : "/", relative);
        char *path = string_format("%s%s", directory, inside), *parent = path_directory(path);
        directory_make(parent, 0777);
        report_write_file(report, path, bundle->contents[i]);
        if (i && path_root_size(bundle->paths.items[i]) &&
            is_named_in_full(bundle, bundle->paths.items[i]))
            buffer_printf(&report->err, "note: an #include names %s in full; copy %s there first\n",
                          bundle->paths.items[i], path);
        free(parent);
        free(path);
        free(inside);
        free(relative);
    }
    make_relative(&request->path);
    for (size_t i = 0; i < request->include_dirs.count; i++)
        make_relative(&request->include_dirs.items[i]);

    char *folder = string_format("%s%s", directory, start), *command = plain_command(request);
    directory_make(folder, 0777);
    if (command && !report->exit_code)
        buffer_printf(&report->out, "In %s, run:\n%s\n", folder, command);
    free(command);
    free(folder);
    free(start);
}

static void run_in_foreground(const char *path, const char *debugger, Report *report)
{
    StringList words = {};
    const char *problem = words_split(bytes_of_string(debugger ? debugger : ""), &words);

    string_list_adopt(&words, worker_program());
    string_list_add(&words, "--replay");
    string_list_add(&words, path);
    string_list_adopt(&words, NULL);
    if (!problem)
        problem = strerror(process_replace(words.items));
    report_error(report, EXIT_USAGE, "cannot run '%s': %s", words.items[0], problem);
    string_list_free(&words);
}

static void replay(scd_client *client, const char *path, const char *const chosen[MODE_COUNT],
                   Report *report)
{
    Buffer bytes = {};
    Bundle bundle = {};
    int error = file_read(path, LARGEST_BUNDLE, &bytes);
    const char *problem = error ? strerror(error) : bundle_decode(buffer_bytes(&bytes), &bundle);

    if (error || problem)
        report_error(report, EXIT_USAGE, "cannot replay '%s': %s", path, problem);
    else if (chosen[SHOW])
        show(&bundle, &report->out);
    else if (chosen[EXTRACT])
        extract(&bundle, chosen[EXTRACT], report);
    else if (chosen[FOREGROUND] || chosen[DEBUGGER])
        run_in_foreground(path, chosen[DEBUGGER], report);
    else
        rerun(client, &bundle, chosen[RERUN], report);
    bundle_free(&bundle);
    buffer_free(&bytes);
}

int replay_main(scd_client *client, const StringList *arguments)
{
    Report report = {};
    FlagReader reader = {
        .usage = "Usage: shaderc-cli replay BUNDLE [OPTIONS]\n"
                 "Runs a job that crashed or passed a limit again, from its bundle alone.",
        .flags = flags,
        .words = arguments,
        .report = &report,
    };
    const char *chosen[MODE_COUNT] = {}, *path = NULL, *value;
    const Flag *flag;

    for (WordKind kind; (kind = flags_next(&reader, &flag, &value)) != WORD_END;) {
        if (kind == WORD_FLAG)
            chosen[flag->action] = value;
        else if (kind == WORD_UNKNOWN)
            flags_refuse(&reader, value);
        else if (path)
            report_error(&report, EXIT_USAGE, "unexpected argument '%s'", value);
        else
            path = value;
    }
    if (!flags_stopped(&reader) && path)
        replay(client, path, chosen, &report);
    else if (!flags_stopped(&reader))
        report_error(&report, EXIT_USAGE, "no bundle; see --help");
    report_print(&report);
    return report.exit_code;
}
