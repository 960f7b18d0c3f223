/* A manifest's matrix of defines. A permutation is a number, whose digits choose the values; the
 * first define varies slowest. A Matrix starts as {}, and borrows from the manifest's tree. */
#pragma once

#include "client/cli/build/manifest_keys.h"

typedef struct {
    const char *name;
    const YamlNode *values;
    size_t stride; /* how many permutations lie between two of its values */
} Axis;

typedef struct Rule Rule;

typedef struct {
    Axis *axes;
    size_t axis_count;
    size_t size; /* before exclusions; SIZE_MAX for more */
    Rule *rules;
    size_t rule_count;
} Matrix;

/* With a NULL node, the matrix has one permutation and no defines. */
void matrix_read(Matrix *matrix, const YamlNode *node);

/* Unless the rules are `inherited` by a matrix that replaces their own, one that names an unknown
 * define or value is an error. */
bool matrix_exclude(Matrix *matrix, const Reading *reading, const YamlNode *rules, bool inherited);
bool matrix_excludes(const Matrix *matrix, size_t permutation);

/* NULL when there is no such define. */
const Axis *matrix_axis(const Matrix *matrix, Bytes name);
/* NULL where the permutation leaves the macro undefined. */
const char *axis_value(const Axis *axis, size_t permutation);

void matrix_free(Matrix *matrix);
