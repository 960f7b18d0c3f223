#include "daemon/worker/job.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "daemon/worker/heap.h"
#include "passes/chain.h"
#include "protocol/control.h"
#include "support/clock.h"
#include "support/file.h"
#include "support/process.h"
#include "support/table.h"

typedef struct {
    Table files;
    bool may_serve_again;
} Host;

/* Reads exact sizes, so that the heap does not depend on how the bytes happened to arrive. */
static void read_up_to(Buffer *input, size_t size)
{
    char *room = buffer_reserve(input, size - input->size);

    while (input->size < size) {
        ssize_t count = read(CONTROL_DESCRIPTOR, room, (unsigned)(size - input->size));
        if (count == 0 || (count < 0 && errno != EINTR))
            process_end(0);
        if (count > 0) {
            room += count;
            buffer_commit(input, (size_t)count);
        }
    }
}

/* The frame's bytes are never freed: passes keep views of them. */
Frame job_receive(void)
{
    Buffer input = {};
    Frame frame;
    size_t size;

    read_up_to(&input, FRAME_PREFIX_SIZE);
    if (frame_measure(buffer_bytes(&input), &size))
        process_end(1);
    read_up_to(&input, size);
    if (frame_decode(buffer_bytes(&input), &frame))
        process_end(1);
    return frame;
}

void job_send(const Buffer *frame)
{
    if (file_write_descriptor(CONTROL_DESCRIPTOR, buffer_bytes(frame)))
        process_end(0);
}

static void send_frame(Buffer *frame)
{
    job_send(frame);
    buffer_free(frame);
}

static void finish(const Host *host, const Result *result)
{
    cJSON *header = header_new("result");
    Buffer frame = {};

    json_put_flag(header, "again", host->may_serve_again);
    if (!result_encode(&frame, header, result)) {
        Result too_large = {};
        result_fail(&too_large, STATUS_LIMIT, "the output is larger than the limit of %d MiB",
                    LIMIT_FRAME_MIB);
        result_encode(&frame, header_new("result"), &too_large);
    }
    send_frame(&frame);
    if (!host->may_serve_again)
        process_end(0);
}

static void spend_worker(void *host)
{
    ((Host *)host)->may_serve_again = false;
}

static void abandon(void *host, const Result *result)
{
    spend_worker(host);
    finish(host, result);
}

static bool read_file(void *host, const char *path, Bytes *contents)
{
    Table *files = &((Host *)host)->files;
    Bytes *known = table_get(files, bytes_of_string(path));

    if (!known && strlen(path) > LIMIT_PATH_BYTES)
        return false;
    if (!known) {
        cJSON *header = header_new("read");
        Buffer question = {};
        json_put_string(header, "path", path);
        frame_encode(&question, header, NULL, 0);
        send_frame(&question);

        Frame answer = job_receive();
        known = memory_zeroed(1, sizeof *known);
        *known = answer.blobs[0];
        table_put(files, bytes_of_string(path), known);
        frame_free(&answer);
    }
    *contents = *known;
    return known->data != NULL;
}

void job_serve(bool can_restore)
{
    Frame frame = job_receive();
    uint64_t start = clock_microseconds();
    Request request;
    Result result = {};
    Host host = {.may_serve_again = can_restore};
    RunTerms terms;

    if (request_from_json(frame.header, &request) || frame.blobs[1].size != sizeof terms)
        process_end(1);
    memcpy(&terms, frame.blobs[1].data, sizeof terms);
    heap_set_limit((size_t)terms.memory_mib << 20);
    if (terms.scramble)
        heap_scramble();

    PassContext context = {
        .request = &request,
        .may_pause = terms.may_pause,
        .read_file = read_file,
        .abandon = abandon,
        .spend_worker = spend_worker,
        .host = &host,
    };
    chain_run(&context, frame.blobs[0], terms.resume, &result);
    result.microseconds = clock_microseconds() - start;
    finish(&host, &result);
}
