/* The inside of scd_client. client.c keeps the calls and their results; session.c carries them over
 * one connection after another. */
#pragma once

#include "client/request.h"
#include "client/stream.h"

typedef struct {
    uint64_t id;
    size_t references; /* its calls, and the client while it is open */
} ClientScope;

/* A job or a command that has no result yet. */
typedef struct {
    Link link;
    uint64_t id;
    void *tag;
    scd_request *request; /* NULL for a command */
    char *command;
    Buffer source; /* read once and kept for resending, since its path may name a pipe */
    ClientScope *scope;

} Call;

struct scd_client {
    char *socket_path; /* NULL until the default is needed */
    char *program;
    bool may_start, no_cache;

    uint64_t last_id;
    Table calls_by_id;
    List unsent, sent;
    List results;
    ClientScope *scope;

    Stream *stream; /* NULL between connections */
    Buffer input, output;
    size_t output_sent;
    bool was_greeted, was_told_of_stop, has_pinged;
    uint64_t last_heard;
    unsigned losses, dismissals, refusals; /* connections that ended since the last result */
};

/* Ends the call with this result, which the client takes over. */
void call_finish(scd_client *client, Call *call, scd_result *result);
PRINTF_LIKE(4, 5)
void call_fail(scd_client *client, Call *call, Status status, const char *format, ...);

/* Connects if need be, sends, receives, and answers the daemon's questions. */
void session_work(scd_client *client);
/* Queues a message if there is a connection. Frees the header. */
void session_post(scd_client *client, cJSON *header);
/* Blocks until there is something to do, or it is time to check on the daemon. */
void session_wait(const scd_client *client);
/* As stream_wait. */
bool session_wait_beside(const scd_client *client, int other, int milliseconds);
/* Blocks until the daemon closes the connection. */
void session_wait_for_end(scd_client *client);
void session_close(scd_client *client);
