/* Finds the files that a glob matches, and remembers where it looked, so that a watch can tell when
 * the answer would change. A Search starts as {} and owns everything in it. */
#pragma once

#include "support/string_list.h"

enum {
    LIMIT_GLOB_SPELLINGS = 1000 /* that its {a,b} groups give */
};

typedef struct {
    char *base;             /* where a relative pattern starts */
    char *pattern;          /* with *, ?, [a-z], {a,b}, and ** for any depth of directories */
    char *skipped;          /* a directory that wildcards do not enter */
    bool takes_directories; /* a last part without wildcards also matches all below it */

    StringList matches;     /* sorted, and relative to `base` if the pattern is */
    StringList directories; /* whose listings decide the matches; they need not exist */
    char *error;            /* about a directory that could not be listed, or NULL */
} Search;

void search_run(Search *search);
/* Whether running it now would give other results. */
bool search_is_stale(const Search *search);
void search_free(Search *search);
