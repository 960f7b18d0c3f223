/* What a job asks for, as the client, the daemon and the worker all hold it.
 * A Request starts as {} and owns everything in it. */
#pragma once

#include "protocol/format.h"
#include "protocol/frame.h"

typedef struct {
    char *name;
    char *value;
} Option;

typedef struct {
    Format from; /* FORMAT_UNKNOWN until request_resolve_format has seen the source */
    Format to;
    char *path;         /* the source's name, as the compiler is to see it */
    char *toolchain;    /* a configured name; NULL for the default */
    StringList defines; /* NAME or NAME=VALUE */
    StringList include_dirs;
    StringList outputs; /* wanted beside "object" */
    Option *options;    /* declared by the passes; a name may repeat */
    size_t option_count;
    bool no_cache;
    bool verify;
    bool explain;
} Request;

void request_add_option(Request *request, const char *name, const char *value);
/* The last value given, or NULL. */
const char *request_option(const Request *request, const char *name);
/* Whether the option's last value is "true". */
bool request_flag(const Request *request, const char *name);

/* Fills in a missing `from`: by magic number, by extension, or else HLSL if it has a profile. */
void request_resolve_format(Request *request, Bytes source);

/* The header borrows the request's strings. */
void request_to_json(const Request *request, cJSON *header);
/* Returns what is wrong, for the caller to free, or NULL. Free the request either way. */
char *request_from_json(const cJSON *header, Request *request);

/* About how many bytes its strings take. */
size_t request_memory(const Request *request);

void request_copy(Request *copy, const Request *request);
void request_free(Request *request);
