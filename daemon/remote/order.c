#include "daemon/remote/order.h"

#include <string.h>

void order_add_file(Order *order, const char *path, const Digest *digest)
{
    order->digests = memory_extend(order->digests, order->paths.count, sizeof *digest);
    order->digests[order->paths.count] = digest ? *digest : (Digest){};
    string_list_add(&order->paths, path);
}

const Digest *order_digest(const Order *order, size_t index)
{
    return digest_equal(&order->digests[index], &(Digest){}) ? NULL : &order->digests[index];
}

bool order_encode(const Order *order, Buffer *output)
{
    cJSON *header = header_new("order");
    const Bytes blobs[] = {{(const char *)order->digests, order->paths.count * sizeof(Digest)},
                           {(const char *)&order->sender, sizeof(Digest)}};

    request_to_json(&order->request, header);
    json_put_count(header, "ticket", order->ticket);
    json_put_strings(header, "paths", &order->paths);
    return frame_encode(output, header, blobs, COUNT_OF(blobs));
}

static bool read_fields(const Frame *frame, Order *order)
{
    char *problem = request_from_json(frame->header, &order->request);
    bool has_request = !problem;

    free(problem);
    order->ticket = json_count(frame->header, "ticket");
    if (!has_request || !json_strings(frame->header, "paths", &order->paths) ||
        !order->paths.count || order->paths.count > LIMIT_JOB_PATHS || frame->blob_count != 2 ||
        frame->blobs[1].size != sizeof(Digest) ||
        frame->blobs[0].size != order->paths.count * sizeof(Digest))
        return false;
    memcpy(&order->sender, frame->blobs[1].data, sizeof(Digest));
    order->digests = memory_resize(NULL, order->paths.count, sizeof(Digest));
    memcpy(order->digests, frame->blobs[0].data, frame->blobs[0].size);
    return true;
}

bool order_decode(Bytes input, Order *order)
{
    Frame frame;

    *order = (Order){};
    if (frame_decode(input, &frame))
        return false;
    bool ok = strcmp(frame.type, "order") == 0 && read_fields(&frame, order);
    frame_free(&frame);
    return ok;
}

void order_free(Order *order)
{
    request_free(&order->request);
    string_list_free(&order->paths);
    free(order->digests);
    *order = (Order){};
}
