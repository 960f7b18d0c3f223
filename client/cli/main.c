#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "client/cli/runner.h"
#include "client/cli/subcommands.h"
#include "support/build_id.h"
#include "support/file.h"

static void describe(Buffer *text)
{
    buffer_append_string(
        text, "Usage: shaderc-cli COMMAND [ARGUMENTS]\n"
              "Compiles shaders through the shadercd daemon, and starts it if need be.\n\n");
    for (const Subcommand *each = subcommands; each->name; each++)
        buffer_printf(text, "  %-9s %s\n", each->name, each->summary);
    buffer_append_string(
        text, "\nEach command has --help. Exit status: 0 done, 1 compile error, 2 usage,\n"
              "3 crash or limit, 4 no daemon.\n");
}

/* Sets *first to the index of the command's first argument. NULL when the report is the answer. */
static const Subcommand *choose(int count, char **words, int *first, Report *report)
{
    const char *program = count ? path_base_name(words[0]) : "";

    *first = 1;
    if (strcmp(program, "glslc") == 0 || strcmp(program, "dxc") == 0)
        return subcommand_find(program, report);
    if (strcmp(program, "ShaderMake") == 0)
        return &shadermake_drop_in;
    *first = 2;
    if (count < 2) {
        describe(&report->err);
        report_raise(report, EXIT_USAGE);
    } else if (strcmp(words[1], "--help") == 0 || strcmp(words[1], "-h") == 0 ||
               strcmp(words[1], "help") == 0) {
        describe(&report->out);
    } else if (strcmp(words[1], "--version") == 0) {
        buffer_printf(&report->out, "shaderc-cli %s (build %s)\n", build_version, build_id);
    } else {
        return subcommand_find(words[1], report);
    }
    return NULL;
}

/* Otherwise the socket could take a closed stream's number, and be sent our messages. */
static void fill_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

int main(int count, char **words)
{
    Command command = {};
    StringList arguments = {};
    int first;
    const Subcommand *subcommand = choose(count, words, &first, &command.report);
    scd_client *client = scd_client_new(NULL);

    fill_closed_streams();
    /* A file size limit must show as a failed write, which removes its temporary file. */
    signal(SIGXFSZ, SIG_IGN);
    for (int i = first; i < count; i++)
        string_list_add(&arguments, words[i]);
    if (subcommand && subcommand->parse)
        subcommand->parse(client, &arguments, &command);

    int exit_code = subcommand && subcommand->run ? subcommand->run(client, &arguments)
                                                  : runner_run_alone(client, &command);
    string_list_free(&arguments);
    scd_client_free(client);
    return exit_code;
}
