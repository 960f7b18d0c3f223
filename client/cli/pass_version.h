/* Asks the daemon about itself and its passes. Each function reports why it has no answer. */
#pragma once

#include <cjson/cJSON.h>

#include "client/cli/command.h"

/* The answer to an scd_command, for the caller to delete; NULL when there is none. */
cJSON *ask_daemon(scd_client *client, const char *command, Report *report);

/* The answer to "passes", asked for once in a process. */
const cJSON *described_passes(scd_client *client, Report *report);

/* The compiler behind a pass, for the drop-ins' --version. The caller frees the text. */
char *pass_version(scd_client *client, const char *pass_name, Report *report);
