/* What both ends of a stream of jobs agree on. */
#pragma once

#include <inttypes.h>

#include "daemon/remote/reply.h"

#define CONSUMER_GROUP "farm"
/* A stream or a list of replies goes this long after the last daemon that tended it. */
#define STREAM_LIFE_SECONDS "60"

/* All zeros stands for none. */
typedef struct {
    uint64_t time, sequence;
} EntryId;

/* For both printf and hiredis, with ENTRY_ID_PARTS. */
#define ENTRY_ID_FORMAT "%" PRIu64 "-%" PRIu64
#define ENTRY_ID_PARTS(id) (id).time, (id).sequence

static inline EntryId entry_id_of(const Reply *reply)
{
    const char *text = reply_bytes(reply).data;
    char *rest = NULL;
    uint64_t time = text ? strtoull(text, &rest, 10) : 0;

    return rest && *rest == '-' ? (EntryId){time, strtoull(rest + 1, NULL, 10)} : (EntryId){};
}

static inline bool entry_id_is_before(EntryId id, EntryId other)
{
    return id.time != other.time ? id.time < other.time : id.sequence < other.sequence;
}
