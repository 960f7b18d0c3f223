#include "client/cli/subcommands.h"

#include <string.h>

#include "support/nearest.h"

const Subcommand subcommands[] = {
    {"compile", "Compile GLSL or HLSL", compile_parse, NULL},
    {"convert", "Convert SPIR-V, DXBC or DXIL", convert_parse, NULL},
    {"glslc", "Take glslc's own command line", glslc_parse, NULL},
    {"dxc", "Take dxc's own command line", dxc_parse, NULL},
    {"batch", "Run a file of such commands over one connection", NULL, batch_main},
    {"bazel", "Run such commands as a persistent worker for Bazel", NULL, bazel_main},
    {"build", "Build a manifest or a ShaderMake config", NULL, build_main},
    {"status", "Show what the daemon is doing", NULL, status_main},
    {"passes", "List the passes, their compilers and their options", NULL, passes_main},
    {"cache", "Show or clear the cache", NULL, cache_main},
    {"replay", "Run a job that crashed again, from its bundle", NULL, replay_main},
    {"doctor", "Check the socket, sandbox, compilers and cache", NULL, doctor_main},
    {"reload", "Have the daemon read its config and compilers again", NULL, reload_main},
    {"stop", "Stop the daemon, once its running jobs have finished", NULL, stop_main},
    {},
};

const Subcommand shadermake_drop_in = {"ShaderMake", NULL, NULL, shadermake_main};

const Subcommand *subcommand_find(const char *name, Report *report)
{
    Nearest nearest = {.wanted = name};

    for (const Subcommand *each = subcommands; each->name; each++)
        if (strcmp(each->name, name) == 0)
            return each;
    for (const Subcommand *each = subcommands; each->name; each++)
        nearest_offer(&nearest, each->name);
    report_error(report, EXIT_USAGE, "unknown command '%s'; did you mean '%s'?", name,
                 nearest.best);
    return NULL;
}

void subcommand_parse_job(scd_client *client, const StringList *words, Command *command)
{
    if (!words->count) {
        report_error(&command->report, EXIT_USAGE, "no command");
        return;
    }
    size_t first = words->count > 1 && strcmp(words->items[0], "shaderc-cli") == 0;
    const Subcommand *subcommand = subcommand_find(words->items[first], &command->report);
    StringList arguments = {words->items + first + 1, words->count - first - 1};

    if (subcommand && subcommand->parse)
        subcommand->parse(client, &arguments, command);
    else if (subcommand)
        report_error(&command->report, EXIT_USAGE, "a batch cannot hold '%s'", subcommand->name);
}
