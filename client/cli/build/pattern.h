/* The patterns that name a manifest's outputs, such as "{name}{variant}.{ext}". */
#pragma once

#include "client/cli/build/matrix.h"

/* What the placeholders stand for in one job. */
typedef struct {
    const char *source; /* as the manifest names it */
    const char *entry;  /* or NULL */
    const char *target;
    bool one_of_several_entries;
    const Matrix *matrix;
    size_t permutation;
    bool all_permutations; /* the file holds them all, so {variant} leaves the defines out */
} Naming;

bool pattern_check(const Reading *reading, const YamlNode *pattern, const Matrix *matrix);

/* The pattern has passed pattern_check. The result is the caller's. */
NEVER_NULL char *pattern_expand(const char *pattern, const Naming *naming);
