/* A job as it travels to the farm: one frame with the request, and the path and digest of each file
 * that it can read. An Order starts as {} and owns everything in it. */
#pragma once

#include "daemon/digest.h"
#include "protocol/request.h"

typedef struct {
    Request request;
    Digest sender;    /* which names the list for the reply */
    uint64_t ticket;  /* the sender's number for it */
    StringList paths; /* the source first */
    Digest *digests;  /* all zeros for a path where there is no file */
} Order;

/* `digest` is NULL for a path where there is no file. */
void order_add_file(Order *order, const char *path, const Digest *digest);
/* Gives that back. */
const Digest *order_digest(const Order *order, size_t index);

/* False when it is too large. */
bool order_encode(const Order *order, Buffer *output);
/* Free the order either way. */
bool order_decode(Bytes input, Order *order);
void order_free(Order *order);
