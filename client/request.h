/* The inside of scd_request and scd_result, for the library's own files and the CLI. */
#pragma once

#include <shaderc-client.h>

#include "protocol/request.h"
#include "protocol/result.h"
#include "support/list.h"
#include "support/table.h"

typedef struct {
    char *path;
    Buffer contents;
} MemoryFile;

struct scd_request {
    Request fields;
    char *problem; /* a mistake that a setter had no way to report */
    bool has_source;
    bool shuns_disk; /* a file that is not in memory is missing */
    Buffer source;
    MemoryFile *files;
    size_t file_count;
};

struct scd_result {
    Result fields;
    Link link;
    uint64_t id;
    void *tag;
    StringList reads, misses;
    bool reused;
    bool is_remote; /* from the shared cache if reused, and else from the farm */
    char *explanation;
    char *warning; /* about the server of those two, or NULL */
    bool warning_is_new;
};

/* An unknown name becomes the request's problem. */
Format request_parse_format(scd_request *request, const char *name);

scd_request *request_clone(const scd_request *request);

/* Finds a file that the caller supplied, however the compiler spells its path. */
bool request_memory_file(const scd_request *request, const char *path, Bytes *contents);
