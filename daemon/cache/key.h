/* The keys of a job: one for each level of Sharing at which a result may be stored, from the widest
 * to the narrowest. Plain functions over plain data. */
#pragma once

#include "daemon/scope.h"
#include "protocol/result.h"

typedef struct {
    const char *group;    /* who may see the result */
    const char *compiler; /* the identity of our build and of every compiler loaded */
    const Request *request;
    bool resumes;       /* the source is a paused pass's work */
    File *const *files; /* the source, then each path that the scan tried, all settled */
    size_t file_count;
    const ScanKeys *scan;   /* NULL where there was none, or it gave up */
    bool is_self_contained; /* a format with neither includes nor defines */
} KeyFacts;

typedef struct {
    Digest at[SHARING_NONE];
    Sharing widest; /* those before it are not set */
} Keys;

/* They leave the group out, since each machine has its own name for it. */
Keys keys_of(const KeyFacts *facts);

/* What a key becomes in this machine's store, and among its running jobs. */
Digest key_in_group(const char *group, const Digest *key);

/* A compiler may read files that no scan foresaw. Its result then lies down a path of decisions,
 * each key made from the one before and the answer to the next read. */
Digest key_after(const Digest *key, const File *answer);

Digest options_digest(const Request *request);
