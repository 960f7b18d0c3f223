/* The bytes of files that clients have sent. Equal bytes are held, hashed and lexed once, and stay
 * for a while after their last user, since the next command usually sends the same headers. */
#pragma once

#include "daemon/scan/scan.h"
#include "support/list.h"
#include "support/table.h"

typedef struct Content Content;

/* Starts as {}. */
typedef struct {
    Table by_hash;
    List unused; /* the oldest first */
    size_t unused_bytes;
} Contents;

/* Returns a reference. Callers with different `group`s never share, so none can learn from timing
 * what another has sent. */
Content *content_intern(Contents *contents, const char *group, Bytes bytes);
Content *content_retain(Content *content);
void content_release(Content *content);

Bytes content_bytes(const Content *content);
const Digest *content_digest(Content *content);
const Outline *content_outline(Content *content);

/* Frees those that nobody uses. */
void contents_flush(Contents *contents);
