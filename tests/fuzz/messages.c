/* Frames, and the messages in them. The head is one raw frame. Each file is a step in a
 * conversation: the first letter of its name says who acts, and the second which of them. */

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "client/dial.h"
#include "client/request.h"
#include "protocol/dialect.h"
#include "tests/fuzz/files.h"
#include "tests/fuzz/stand_ins.h"

enum {
    CLIENT_SAYS = 'c',
    CLIENT_SAYS_RAW = 'r',
    CLIENT_LEAVES = 'l',
    WORKER_SAYS = 'w',
    WORKER_FAILS = 'x', /* in the way that its number says too */
    CACHE_HOLDS = 's',
    CACHE_HOLDS_RAW = 't',
    DAEMON_SAYS = 'd', /* to the client library, in a conversation of their own */

    TURNS_PER_STEP = 3,
};

typedef struct {
    const Sections *steps;
    size_t turn;
    Buffer planted;
} Conversation;

static void read_request(const Frame *frame)
{
    Request request, dialect;
    char *problem = request_from_json(frame->header, &request);

    if (!problem && frame->blob_count) {
        Bytes source = frame->blobs[frame->blob_count - 1];

        request_resolve_format(&request, source);
        dialect_of(&request, source, &dialect);
        request_free(&dialect);
    }
    request_free(&request);
    free(problem);
}

static void read_result(const Frame *frame)
{
    Result result, again = {};
    Buffer encoded = {};
    Frame decoded;

    if (result_decode(frame, &result) && result_encode(&encoded, header_new("result"), &result)) {
        REQUIRE(!frame_decode(buffer_bytes(&encoded), &decoded));
        REQUIRE(result_decode(&decoded, &again) && result_equal(&result, &again));
        frame_free(&decoded);
    }
    buffer_free(&encoded);
    result_free(&again);
    result_free(&result);
}

/* `worker` is the number of the one that says it, or NULL. */
static void read_frame(Bytes bytes, const unsigned *worker)
{
    char *copy = exact_copy(bytes);
    Frame frame;

    if (!frame_decode((Bytes){copy, bytes.size}, &frame)) {
        read_request(&frame);
        read_result(&frame);
        if (worker)
            worker_says(*worker, &frame);
        frame_free(&frame);
    }
    free(copy);
}

static void take_step(Conversation *conversation, const Section *step)
{
    char act = step->name[0];
    unsigned number = act ? (unsigned char)step->name[1] : 0;
    Buffer bytes = {};

    if (act == CLIENT_SAYS_RAW || act == CACHE_HOLDS_RAW)
        buffer_append_bytes(&bytes, step->contents);
    else
        append_frame(&bytes, step->contents);
    read_frame(buffer_bytes(&bytes), act == WORKER_SAYS ? &number : NULL);

    switch (act) {
    case CLIENT_SAYS:
    case CLIENT_SAYS_RAW:
        client_says(number, buffer_bytes(&bytes));
        break;
    case CLIENT_LEAVES:
        client_leaves(number);
        break;
    case WORKER_FAILS:
        worker_fails(number, (RunFailure)(number / 2 % (RUN_STARVED + 1)));
        break;
    case CACHE_HOLDS:
    case CACHE_HOLDS_RAW:
        buffer_free(&conversation->planted);
        buffer_append_bytes(&conversation->planted, buffer_bytes(&bytes));
        store_plant(buffer_bytes(&conversation->planted));
        break;
    default:
        break;
    }
    buffer_free(&bytes);
}

/* A third letter in a step's name has the next follow at once, before the daemon has caught up. */
static bool take_turn(void *context)
{
    Conversation *conversation = context;
    size_t turn = conversation->turn++, index = turn / TURNS_PER_STEP;

    if (index >= conversation->steps->count)
        return false;
    if (index && turn % TURNS_PER_STEP == 0) {
        take_step(conversation, &conversation->steps->items[index]);
        if (strlen(conversation->steps->items[index].name) > 2)
            conversation->turn = turn + TURNS_PER_STEP;
    }
    return true;
}

static int prepared_socket = -1;

STAND_IN(dial);

DialOutcome __wrap_dial(const DialSettings *settings, int *descriptor, Buffer *error)
{
    *descriptor = prepared_socket;
    prepared_socket = -1;
    return *descriptor < 0 ? DIAL_FAILED : DIAL_CONNECTED;
}

/* Whatever the daemon says, each job must get exactly one result. */
static void talk_to_library(Bytes said)
{
    scd_client *client = scd_client_new("nowhere");
    scd_request *request = scd_request_new("head", "spirv");
    size_t result_count = 0;
    int pair[2];

    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair) == 0);
    REQUIRE(send(pair[0], said.data, said.size, 0) > 0 && shutdown(pair[0], SHUT_WR) == 0);
    prepared_socket = pair[1];
    scd_submit(client, request, NULL);
    scd_scope_open(client);
    scd_submit(client, request, NULL);
    for (scd_result *result; (result = scd_wait_result(client)); result_count++)
        scd_result_free(result);
    REQUIRE(result_count == 2);
    scd_request_free(request);
    scd_client_free(client);
    close(pair[0]);
}

void fuzz_one(Bytes input)
{
    read_frame(files_open(input), NULL);

    Conversation conversation = {.steps = files_all()};
    const Sections *steps = conversation.steps;
    Buffer said = {};

    for (size_t i = 1; i < steps->count; i++)
        if (steps->items[i].name[0] == DAEMON_SAYS)
            append_frame(&said, steps->items[i].contents);
    if (said.size)
        talk_to_library(buffer_bytes(&said));
    else if (steps->count > 1)
        stand_ins_run_daemon(take_turn, &conversation);
    buffer_free(&conversation.planted);
    buffer_free(&said);
    files_close();
}
