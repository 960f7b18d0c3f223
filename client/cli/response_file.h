/* Response files: an argument "@FILE" stands for the words in FILE, which may name more of them.
 * words.h has the quoting. */
#pragma once

#include "client/cli/command.h"

/* Returns `arguments` itself when none starts with "@"; otherwise fills in `storage`, which the
 * caller frees, and returns that. As in GCC, "@NAME" stays as it is when there is no such file.
 * Any other failure gives NULL, and is reported with exit code 1. */
const StringList *response_files_expand(const StringList *arguments, StringList *storage,
                                        Report *report);
