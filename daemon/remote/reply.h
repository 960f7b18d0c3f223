/* The server's replies, read by hiredis within limits of ours, and views of them that are safe on
 * a reply of any shape. */
#pragma once

#include <hiredis/hiredis.h>

#include "support/bytes.h"

typedef redisReply Reply;
typedef struct ReplyReader ReplyReader;

ReplyReader *reply_reader_new(void);
/* Accepts NULL. */
void reply_reader_free(ReplyReader *reader);
void reply_reader_feed(ReplyReader *reader, Bytes bytes);

/* Gives the next reply, for freeReplyObject, or NULL while it is incomplete. False when the bytes
 * are no reply, or too large a one; the reader is then of no more use. */
bool reply_reader_next(ReplyReader *reader, Reply **reply);

/* These accept NULL, and give NULL or 0 for a reply of another type. */
size_t reply_count(const Reply *list);
const Reply *reply_at(const Reply *list, size_t index);
/* In a list of names and values in turn. */
const Reply *reply_field(const Reply *list, const char *name);
/* A NUL follows the bytes. */
Bytes reply_bytes(const Reply *reply);
const char *reply_error(const Reply *reply);

bool reply_is(const Reply *reply, const char *text);
/* By the error's first word. */
bool reply_is_error(const Reply *reply, const char *code);
