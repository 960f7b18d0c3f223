/* What can come from the shared cache's server or from its settings. The head is read as each of
 * them in turn: a URL, a key, replies, a sealed value, and an order for the farm. */

#include <string.h>

#include "daemon/remote/envelope.h"
#include "daemon/remote/order.h"
#include "daemon/remote/stream.h"
#include "daemon/remote/url.h"
#include "tests/fuzz/fuzz.h"

static void read_url(Bytes input)
{
    char *text = bytes_to_string(input);
    ServerUrl url;

    if (!url_parse(text, &url))
        REQUIRE(url.host[0] && url.port && !strchr(url.shown, '@'));
    url_free(&url);
    free(text);
}

static void read_replies(Bytes input)
{
    ReplyReader *reader = reply_reader_new();
    Reply *reply;

    reply_reader_feed(reader, input);
    while (reply_reader_next(reader, &reply) && reply) {
        entry_id_of(reply_field(reply_at(reply, 0), "last-delivered-id"));
        reply_is_error(reply, "OOM");
        freeReplyObject(reply);
    }
    reply_reader_free(reader);
}

static void read_envelope(Bytes input)
{
    GroupKey key;
    Buffer sealed = {}, opened = {};

    if (!group_key_parse(input, &key) || !key.can_sign)
        return;
    REQUIRE(!envelope_open(&key, "name", input, &opened));
    REQUIRE(envelope_seal(&key, "name", input, &sealed));
    REQUIRE(envelope_open(&key, "name", buffer_bytes(&sealed), &opened));
    REQUIRE(bytes_equal(buffer_bytes(&opened), input));
    buffer_free(&sealed);
    buffer_free(&opened);
}

static void read_order(Bytes input)
{
    Buffer frame = {}, encoded = {};
    Order order, again = {};

    append_frame(&frame, input);
    if (order_decode(buffer_bytes(&frame), &order) && order_encode(&order, &encoded))
        REQUIRE(order_decode(buffer_bytes(&encoded), &again) &&
                again.paths.count == order.paths.count);
    order_free(&order);
    order_free(&again);
    buffer_free(&frame);
    buffer_free(&encoded);
}

void fuzz_one(Bytes input)
{
    read_url(input);
    read_replies(input);
    read_envelope(input);
    read_order(input);
}
