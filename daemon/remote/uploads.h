/* Which of a group's source files lie on the server, so that each is uploaded once. */
#pragma once

#include "daemon/remote/internal.h"

/* Starts with only its group set. */
typedef struct {
    RemoteGroup *group;
    Table by_digest;
    bool was_refused; /* for the owner to clear */
} Uploads;

/* True if a command sent now will find the file there. Otherwise it sees to that, and wakes the
 * daemon. */
bool uploads_ensure(Uploads *uploads, Content *content);

/* For when the server may have lost them. */
void uploads_forget(Uploads *uploads);
/* Once the connection is closed. */
void uploads_free(Uploads *uploads);
