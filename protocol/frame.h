/* A frame is a prefix of lengths, a JSON header and raw blobs; docs/protocol.md has the layout.
 * A decoded Frame owns its header, and its blobs borrow from the bytes that were decoded. */
#pragma once

#include <cjson/cJSON.h>

#include "protocol/limits.h"
#include "support/string_list.h"

enum {
    FRAME_PREFIX_SIZE = 16
};

typedef struct {
    cJSON *header;
    const char *type;
    Bytes blobs[LIMIT_BLOBS];
    size_t blob_count;
} Frame;

/* Sets *size to that of the whole frame at the front of `input`, or to FRAME_PREFIX_SIZE while
 * the prefix is incomplete. Like frame_decode, returns what is wrong, or NULL. */
const char *frame_measure(Bytes input, size_t *size);

/* `input` is exactly one frame. On failure there is nothing to free. */
const char *frame_decode(Bytes input, Frame *frame);
void frame_free(Frame *frame);

cJSON *header_new(const char *type);
/* Appends a frame and frees `header`. False, with nothing appended, when it passes a limit. */
bool frame_encode(Buffer *output, cJSON *header, const Bytes *blobs, size_t blob_count);

/* Readers give NULL, 0 or false for a field that is missing or of another type. */
const char *json_string(const cJSON *object, const char *name);
uint64_t json_count(const cJSON *object, const char *name);
bool json_flag(const cJSON *object, const char *name);
/* A missing list is empty; anything but a list of strings is a failure. */
bool json_strings(const cJSON *object, const char *name, StringList *list);

/* Writers leave out NULL, 0, false and empty lists. Names and strings are borrowed, so they must
 * outlive the object. */
void json_put_string(cJSON *object, const char *name, const char *text);
void json_put_count(cJSON *object, const char *name, uint64_t count);
void json_put_flag(cJSON *object, const char *name, bool flag);
void json_put_strings(cJSON *object, const char *name, const StringList *list);
