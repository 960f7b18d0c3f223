/* A request as the compiler's own command line. */
#pragma once

#include "protocol/request.h"

/* Adds the dxc arguments that the request's options, defines and include directories stand for,
 * without its "dxc-argument" words. */
void dxc_declared_words(const Request *request, bool is_spirv, StringList *words);

/* Quotes it for a POSIX shell, where that is needed. */
void shell_append_word(Buffer *line, const char *word);

/* The glslc or dxc command that does the request's first step, quoted for a POSIX shell, for the
 * caller to free. NULL when neither compiler takes its source. */
char *plain_command(const Request *request);
