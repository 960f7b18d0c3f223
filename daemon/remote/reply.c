#include "daemon/remote/reply.h"

enum {
    MOST_REPLY_BYTES = 256 << 20,
    MOST_REPLY_ITEMS = 1 << 17
};

struct ReplyReader {
    redisReader *parser;
    redisReplyObjectFunctions functions;
    typeof(((redisReplyObjectFunctions *)NULL)->createArray) create_list;
    size_t bytes, items; /* of the reply that is arriving */
};

/* hiredis would allocate whatever length a list announces. */
static void *create_bounded_list(const redisReadTask *task, int count)
{
    ReplyReader *reader = task->privdata;

    reader->items += (size_t)count;
    return reader->items <= MOST_REPLY_ITEMS ? reader->create_list(task, count) : NULL;
}

ReplyReader *reply_reader_new(void)
{
    ReplyReader *reader = memory_zeroed(1, sizeof *reader);

    reader->parser = redisReaderCreate();
    if (!reader->parser)
        abort();
    reader->functions = *reader->parser->fn;
    reader->create_list = reader->functions.createArray;
    reader->functions.createArray = create_bounded_list;
    reader->parser->fn = &reader->functions;
    reader->parser->privdata = reader;
    return reader;
}

void reply_reader_free(ReplyReader *reader)
{
    if (reader)
        redisReaderFree(reader->parser);
    free(reader);
}

void reply_reader_feed(ReplyReader *reader, Bytes bytes)
{
    reader->bytes += bytes.size;
    redisReaderFeed(reader->parser, bytes.data, bytes.size);
}

bool reply_reader_next(ReplyReader *reader, Reply **reply)
{
    void *object = NULL;
    bool ok = reader->bytes <= MOST_REPLY_BYTES &&
              redisReaderGetReply(reader->parser, &object) == REDIS_OK;

    if (object)
        reader->bytes = reader->items = 0;
    *reply = object;
    return ok;
}

size_t reply_count(const Reply *list)
{
    return list && list->type == REDIS_REPLY_ARRAY ? list->elements : 0;
}

const Reply *reply_at(const Reply *list, size_t index)
{
    return index < reply_count(list) ? list->element[index] : NULL;
}

const Reply *reply_field(const Reply *list, const char *name)
{
    for (size_t i = 0; i < reply_count(list); i += 2)
        if (reply_is(reply_at(list, i), name))
            return reply_at(list, i + 1);
    return NULL;
}

Bytes reply_bytes(const Reply *reply)
{
    return reply && reply->type == REDIS_REPLY_STRING ? (Bytes){reply->str, reply->len} : (Bytes){};
}

const char *reply_error(const Reply *reply)
{
    return reply && reply->type == REDIS_REPLY_ERROR ? reply->str : NULL;
}

bool reply_is(const Reply *reply, const char *text)
{
    return reply_bytes(reply).data && bytes_equal(reply_bytes(reply), bytes_of_string(text));
}

bool reply_is_error(const Reply *reply, const char *code)
{
    return reply_error(reply) && string_starts_with(reply_error(reply), code);
}
