/* This process, and starting others. `words` ends with NULL, and its first is the program. */
#pragma once

#include "support/bytes.h"

/* The first call of main. Returns the arguments, which on Windows it reads anew, as UTF-8. */
char **process_begin(int *count, char **words);

/* NULL when the variable is unset or empty. Borrowed. */
const char *environment_value(const char *name);
void environment_set(const char *name, const char *value);

/* The caller frees it. NULL when the system does not tell. */
char *path_of_executable(void);

/* Hands the terminal and the exit status over to the program. Returns only an errno value. */
int process_replace(char **words);

/* Starts a daemon that closes its standard error once it is ready, and waits for that. Appends what
 * it wrote there, or why it did not start. */
void process_start_daemon(char **words, unsigned seconds, Buffer *message);

/* Exits at once: no library's teardown runs. */
[[noreturn]] void process_end(int status);

/* A second descriptor for the same file, which no program that we start gets. -1 on failure. */
int descriptor_copy(int descriptor);
