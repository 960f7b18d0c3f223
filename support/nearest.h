/* Finds the valid name closest to a misspelt one, for "did you mean" messages.
 * Start with {.wanted = name}, offer each valid name, then read `best`. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *wanted;
    const char *best; /* borrowed from the offer; NULL until there is one */
    size_t distance;
} Nearest;

void nearest_offer(Nearest *nearest, const char *name);
