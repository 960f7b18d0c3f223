#include <string.h>

#include "client/cli/runner.h"
#include "client/cli/subcommands.h"
#include "support/build_id.h"
#include "support/file.h"
#include "support/process.h"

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

static bool is_called(const char *path, const char *name)
{
    char *own = path_fold(string_copy(path_base_name(path)));
    char *bare = path_fold(string_copy(name));
    char *full = path_fold(string_format("%s" PROGRAM_SUFFIX, name));
    bool is_same = strcmp(own, bare) == 0 || strcmp(own, full) == 0;

    free(full);
    free(bare);
    free(own);
    return is_same;
}

/* Sets *first to the index of the command's first argument. NULL when the report is the answer. */
static const Subcommand *choose(int count, char **words, int *first, Report *report)
{
    static const char *const compilers[] = {"glslc", "dxc"};
    const char *program = count ? words[0] : "";

    *first = 1;
    for (size_t i = 0; i < COUNT_OF(compilers); i++)
        if (is_called(program, compilers[i]))
            return subcommand_find(compilers[i], report);
    if (is_called(program, "ShaderMake"))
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

int main(int count, char **arguments_as_given)
{
    char **words = process_begin(&count, arguments_as_given);
    Command command = {};
    StringList arguments = {};
    int first;
    const Subcommand *subcommand = choose(count, words, &first, &command.report);
    scd_client *client = scd_client_new(NULL);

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
