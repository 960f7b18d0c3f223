/* Where each system keeps a user's files. The caller frees the path; NULL where there is none. */
#pragma once

#include "support/bytes.h"

char *user_config_file(void);
char *user_cache_directory(void);

/* On Linux a private one, which this makes. On failure, appends the cause to `error`. */
char *socket_directory(Buffer *error);
