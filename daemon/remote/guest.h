/* A farm daemon's work on one order: it fetches the files, runs the job as it would a client's, and
 * replies. The job sees those files alone, so its keys come from what was really served. */
#pragma once

#include "daemon/connection.h"
#include "daemon/remote/internal.h"

typedef struct Guest Guest;

/* What the guests of one group share. */
typedef struct {
    RemoteGroup *group;
    Connection *connection;
    /* The guest has replied, and is gone. */
    void (*ended)(void *owner);
    uint64_t last_job_id;
    Table sources; /* from a digest to its Content, so that each is fetched once */
    size_t source_bytes;
} Lodging;

/* NULL for a malformed order, or where its files cannot be asked for. */
Guest *guest_start(Lodging *lodging, Bytes order, void *owner);
/* Ends it, with no event. With `hand_back`, its sender is told. */
void guest_cancel(Guest *guest, bool hand_back);

void lodging_forget_sources(Lodging *lodging);
