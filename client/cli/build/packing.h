/* The kinds of file that a build writes: each turns the code of one job, or of a shader's many
 * permutations, into a file's bytes. Packers do no I/O. */
#pragma once

#include "support/string_list.h"

/* One permutation. Members with equal code share one `code.data`. */
typedef struct {
    StringList defines;
    Bytes code;
} Member;

typedef struct {
    const char *symbol; /* the array's name, in a header */
    const Member *members;
    size_t count;
} Contents;

typedef struct {
    bool bundles; /* whether the jobs that name one path share the file */
    void (*pack)(const Contents *contents, Buffer *file);
} Packing;

extern const Packing packing_plain, packing_header, packing_archive;
extern const Packing packing_shadermake_header, packing_shadermake_blob,
    packing_shadermake_blob_header;
