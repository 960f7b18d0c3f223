/* The commands of shaderc-cli, as one table. */
#pragma once

#include "client/cli/command.h"

/* Prints for itself, and returns the exit code. */
typedef int SubcommandMain(scd_client *client, const StringList *arguments);

typedef struct {
    const char *name;
    const char *summary;
    CommandParser *parse; /* for those that a batch may hold */
    SubcommandMain *run;  /* for the rest */
} Subcommand;

/* Ends with a NULL name. */
extern const Subcommand subcommands[];

/* Reached only through a link of that name. */
extern const Subcommand shadermake_drop_in;

/* NULL, with a usage error in the report, when there is none. */
const Subcommand *subcommand_find(const char *name, Report *report);

/* `words` are a whole command that a batch may hold, from its name on. */
void subcommand_parse_job(scd_client *client, const StringList *words, Command *command);

SubcommandMain batch_main, build_main, bazel_main, status_main, passes_main, stop_main, reload_main,
    replay_main, doctor_main, cache_main, shadermake_main;
