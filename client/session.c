#include "client/client.h"

#include <string.h>

#include "client/dial.h"
#include "client/outgoing.h"
#include "support/clock.h"
#include "support/locations.h"

enum {
    MOST_SENT = 1024,
    MOST_BYTES_AHEAD = 256 * 1024, /* of jobs; more would delay our answers about files */
    MOST_LOSSES = 5,
    MOST_DISMISSALS = 200,
    MOST_REFUSALS = 6000,
    REFUSAL_MILLISECONDS = 100,
    SILENCE_SECONDS = 30, /* then a ping, and as long again for its answer */
};

void session_close(scd_client *client)
{
    stream_close(client->stream);
    client->stream = NULL;
    buffer_free(&client->input);
    buffer_free(&client->output);
    client->output_sent = 0;
    while (client->sent.count) {
        Call *call = client->sent.last->item;
        list_prepend(&client->unsent, &call->link, call);
    }
}

static void give_up(scd_client *client, const char *cause)
{
    session_close(client);
    client->losses = client->dismissals = client->refusals = 0;
    while (client->unsent.count)
        call_fail(client, list_first(&client->unsent), STATUS_UNAVAILABLE, "%s", cause);
}

/* A daemon that is stopping, or never got as far as greeting us, has lost none of our work. */
static void note_end(scd_client *client)
{
    bool was_dismissed = client->was_told_of_stop || !client->was_greeted;

    if (client->sent.count)
        ++*(was_dismissed ? &client->dismissals : &client->losses);
    session_close(client);
    if (client->losses > MOST_LOSSES)
        give_up(client, "the daemon died again and again while it worked on this");
    else if (client->dismissals > MOST_DISMISSALS)
        give_up(client, "each daemon that was reached stopped before it answered");
}

static bool is_stop(const Call *call)
{
    return call->command && strcmp(call->command, "stop") == 0;
}

static void connect_to_daemon(scd_client *client)
{
    Call *first = list_first(&client->unsent);
    char *config = client->socket_path ? NULL : config_path();
    Buffer error = {};
    char *path = client->socket_path ? string_copy(client->socket_path)
                                     : default_socket_path(config, &error);
    DialSettings settings = {path, client->may_start && !is_stop(first), client->program};
    int descriptor = -1;
    DialOutcome outcome = path ? dial(&settings, &descriptor, &error) : DIAL_FAILED;

    if (outcome == DIAL_NO_DAEMON && is_stop(first)) {
        call_finish(client, first, memory_zeroed(1, sizeof(scd_result)));
    } else if (outcome == DIAL_NO_DAEMON || outcome == DIAL_FAILED) {
        give_up(client, buffer_string(&error));
    } else {
        client->stream = stream_open(descriptor);
        client->was_greeted = client->was_told_of_stop = client->has_pinged = false;
        client->last_heard = clock_microseconds();
        /* If the one that we started is of another build too, replacing it would never end. */
        encode_hello(&client->output,
                     is_stop(first) || (client->may_start && outcome != DIAL_STARTED));
    }
    buffer_free(&error);
    free(config);
    free(path);
}

void session_post(scd_client *client, cJSON *header)
{
    if (client->stream)
        frame_encode(&client->output, header, NULL, 0);
    else
        cJSON_Delete(header);
}

static void queue_calls(scd_client *client)
{
    while (client->unsent.count && client->sent.count < MOST_SENT &&
           client->output.size < MOST_BYTES_AHEAD) {
        Call *call = list_first(&client->unsent);
        if (!client->sent.count)
            client->last_heard = clock_microseconds();
        if (encode_call(&client->output, call))
            list_append(&client->sent, &call->link, call);
        else
            call_fail(client, call, STATUS_LIMIT, "the request is larger than the limit of %d MiB",
                      LIMIT_HEADER_MIB);
    }
}

/* A failure shows when reading, after whatever the daemon had still sent. */
static void send_all_that_fits(scd_client *client)
{
    Buffer *output = &client->output;

    for (queue_calls(client); output->size; queue_calls(client)) {
        size_t count =
            stream_send(client->stream, bytes_skip(buffer_bytes(output), client->output_sent));
        if (!count)
            return;
        client->output_sent += count;
        if (client->output_sent == output->size)
            client->output_sent = output->size = 0;
    }
}

static void take_result(scd_client *client, Call *call, const Frame *frame)
{
    scd_result *result = memory_zeroed(1, sizeof *result);

    client->losses = client->dismissals = client->refusals = 0;
    result->reused = json_flag(frame->header, "reused");
    result->is_remote = json_flag(frame->header, "remote");
    result->warning = string_copy(json_string(frame->header, "warning"));
    result->warning_is_new = json_flag(frame->header, "warning_is_new");
    result->explanation = string_copy(json_string(frame->header, "explanation"));
    if (!result_decode(frame, &result->fields) ||
        !json_strings(frame->header, "reads", &result->reads) ||
        !json_strings(frame->header, "misses", &result->misses)) {
        result_free(&result->fields);
        result_fail(&result->fields, STATUS_UNAVAILABLE, "the daemon sent a malformed result");
    }
    call_finish(client, call, result);
}

/* The daemon has no room for another connection, but will have once others have finished. */
static void wait_for_room(scd_client *client)
{
    session_close(client);
    if (++client->refusals > MOST_REFUSALS)
        give_up(client, "the daemon had no room for another connection for ten minutes");
    else
        clock_sleep(client->refusals < REFUSAL_MILLISECONDS ? client->refusals
                                                            : REFUSAL_MILLISECONDS);
}

static void handle_frame(scd_client *client, const Frame *frame)
{
    uint64_t id = json_count(frame->header, "id");
    Call *call = table_get(&client->calls_by_id, TABLE_KEY(id));

    if (strcmp(frame->type, "result") == 0 && call) {
        take_result(client, call, frame);
    } else if (strcmp(frame->type, "read") == 0) {
        encode_file(&client->output, frame->header, call);
    } else if (strcmp(frame->type, "hello") == 0) {
        client->was_greeted = true;
    } else if (strcmp(frame->type, "stopping") == 0) {
        client->was_told_of_stop = true;
    } else if (strcmp(frame->type, "busy") == 0) {
        wait_for_room(client);
    } else if (strcmp(frame->type, "error") == 0) {
        const char *message = json_string(frame->header, "message");
        give_up(client, message ? message : "the daemon refused the connection");
    }
}

static void handle_input(scd_client *client)
{
    Bytes rest = buffer_bytes(&client->input);

    while (client->stream) {
        Frame frame;
        size_t size;
        const char *problem = frame_measure(rest, &size);
        if (!problem && rest.size < size) {
            buffer_drop_front(&client->input, client->input.size - rest.size);
            return;
        }
        if (problem || (problem = frame_decode((Bytes){rest.data, size}, &frame))) {
            give_up(client, problem);
            return;
        }
        rest = bytes_skip(rest, size);
        handle_frame(client, &frame);
        frame_free(&frame);
    }
}

static void check_silence(scd_client *client)
{
    uint64_t now = clock_microseconds();

    if (!client->sent.count || now - client->last_heard < (uint64_t)SILENCE_SECONDS * 1000000)
        return;
    if (client->has_pinged) {
        give_up(client, "the daemon does not answer; it may have been frozen");
        return;
    }
    client->has_pinged = true;
    client->last_heard = now;
    session_post(client, header_new("ping"));
}

/* Returns whether there may be more to read. */
static bool receive(scd_client *client)
{
    size_t known = client->input.size;
    bool is_open = stream_receive(client->stream, &client->input);
    bool has_news = client->input.size > known;

    if (has_news) {
        client->last_heard = clock_microseconds();
        client->has_pinged = false;
        handle_input(client);
    } else if (!is_open) {
        note_end(client);
    } else {
        check_silence(client);
    }
    return has_news;
}

void session_work(scd_client *client)
{
    size_t known_results = client->results.count;

    for (bool busy = true; busy && client->results.count == known_results;) {
        if (!client->stream && client->unsent.count)
            connect_to_daemon(client);
        if (!client->stream)
            return;
        send_all_that_fits(client);
        busy = receive(client) || !client->stream;
    }
    if (client->stream)
        send_all_that_fits(client);
}

bool session_wait_beside(const scd_client *client, int other, int milliseconds)
{
    return stream_wait(client->stream, client->output.size > 0, other, milliseconds);
}

void session_wait(const scd_client *client)
{
    if (client->stream)
        session_wait_beside(client, -1, 1000);
}

void session_wait_for_end(scd_client *client)
{
    while (client->stream) {
        session_wait(client);
        send_all_that_fits(client);
        receive(client);
    }
}
