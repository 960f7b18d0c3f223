/* Asks the daemon which compiler is behind a pass, for the drop-ins' --version. */
#pragma once

#include "client/cli/command.h"

/* The caller frees the text. NULL, with the cause reported, when there is no answer. */
char *pass_version(scd_client *client, const char *pass_name, Report *report);
