/* A replay bundle: all that it takes to run a failed job again, as one frame. docs/protocol.md has
 * the format. A Bundle owns its request and its lists; the files' contents are borrowed. */
#pragma once

#include "protocol/request.h"

#define OUTPUT_REPLAY "replay"

enum {
    BUNDLE_VERSION = 1,
    LARGEST_BUNDLE = (LIMIT_FRAME_MIB + LIMIT_HEADER_MIB + 1) << 20,
};

typedef struct {
    Request request;
    char *failure;
    char *compiler;
    char *command;    /* the plain glslc or dxc command, for a shell; NULL where there is none */
    StringList paths; /* the source first */
    Bytes *contents;
} Bundle;

void bundle_add_file(Bundle *bundle, const char *path, Bytes contents);

/* NULL when the bundle has no file of that spelling. */
const Bytes *bundle_file(const Bundle *bundle, const char *path);

/* False, with nothing appended, when it is too large for a frame. */
bool bundle_encode(const Bundle *bundle, Buffer *output);

/* Returns what is wrong, or NULL. Free the bundle either way. */
const char *bundle_decode(Bytes input, Bundle *bundle);

void bundle_free(Bundle *bundle);
