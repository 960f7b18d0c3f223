/* Keeps a build from writing over its own inputs. Includes are known only once their jobs have
 * ended, so a write that would replace some other text waits for the end of the round. A Guard
 * starts as {}, and remembers the inputs of every round. */
#pragma once

#include "client/cli/command.h"
#include "support/table.h"

typedef struct HeldWrite HeldWrite;

typedef struct {
    Table paths, identities; /* sets, of the inputs */
    HeldWrite *held;
    size_t held_count;
} Guard;

void guard_add_input(Guard *guard, const char *path);

/* `symbol` is the name that a header defines, or NULL. A failure goes in the report. */
void guard_write(Guard *guard, const char *path, const char *symbol, Bytes contents,
                 Report *report);

/* Ends a round: makes or refuses the writes that have waited. */
void guard_flush(Guard *guard, Report *report);

void guard_free(Guard *guard);
