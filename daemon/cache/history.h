/* What a source was last compiled with, kept in the cache so that --explain can name what changed.
 */
#pragma once

#include "daemon/cache/key.h"

enum {
    HISTORY_KEY_COUNT = 2
};

/* The first key is this very request's; the second is that of any request for its path. */
void history_keys(const KeyFacts *facts, Digest keys[HISTORY_KEY_COUNT]);

void history_encode(const KeyFacts *facts, Buffer *record);

/* Says how the job differs from the record, which is empty if there is none. The caller frees it.
 */
char *history_explain(const KeyFacts *facts, Bytes record);
