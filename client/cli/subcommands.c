#include "client/cli/subcommands.h"

#include <string.h>

#include "support/nearest.h"

const Subcommand subcommands[] = {
    {"compile", "Compile GLSL or HLSL", compile_parse, NULL},
    {"convert", "Convert SPIR-V, DXBC or DXIL", convert_parse, NULL},
    {"glslc", "Take glslc's own command line", glslc_parse, NULL},
    {"dxc", "Take dxc's own command line", dxc_parse, NULL},
    {"batch", "Run a file of such commands over one connection", NULL, batch_main},
    {"status", "Show what the daemon is doing", NULL, status_main},
    {"passes", "List the passes, their compilers and their options", NULL, passes_main},
    {"cache", "Show or clear the cache", NULL, cache_main},
    {"stop", "Stop the daemon, once its running jobs have finished", NULL, stop_main},
    {0},
};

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
