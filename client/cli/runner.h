/* Runs many commands over one connection and one snapshot of the disk, a window of them at a time.
 * A command that reads an earlier one's output waits for it. Ctrl-C cancels what is unfinished. */
#pragma once

#include "client/cli/command.h"

typedef struct {
    /* Fills in the next command; false when there are no more. */
    bool (*next)(void *context, Command *command);
    /* Optional. Sees each command after its finish, and may edit the report before it is printed.
     */
    void (*done)(void *context, Command *command, scd_result *const *results);
    void *context;
    size_t total;   /* how many commands there will be, for the progress bar; 0 for no bar */
    unsigned flags; /* SCD_VERIFY and the like, added to every request */
} Feed;

typedef struct {
    size_t compiled, remote, reused, failed; /* commands; each counts under one */
    size_t remote_hits;                      /* of the reused */
    uint64_t microseconds;
    int exit_code; /* the highest */
} Tally;

Tally runner_run(scd_client *client, const Feed *feed);

/* Appends the counts, as in "2 compiled, 5 reused, 0 failed". */
void tally_describe(const Tally *tally, Buffer *text);
/* Prints the one-line summary on standard error. */
void tally_print(const Tally *tally);

/* Runs one command by itself, prints its report, frees it, and returns its exit code. */
int runner_run_alone(scd_client *client, Command *command);
