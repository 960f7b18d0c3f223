/* The form of everything that we put on the server: a signature, then one zstd frame. The signature
 * also covers the name that the value lies under, so a value cannot be moved to another. Both
 * functions are safe on any thread. */
#pragma once

#include "daemon/remote/group_key.h"

enum {
    ENVELOPE_MOST_BYTES = 64 << 20 /* of contents */
};

/* Appends to `sealed`. False when the contents are too large. */
bool envelope_seal(const GroupKey *key, const char *name, Bytes contents, Buffer *sealed);

/* Appends to `contents`. Nothing is decompressed unless the signature holds. */
bool envelope_open(const GroupKey *key, const char *name, Bytes sealed, Buffer *contents);
