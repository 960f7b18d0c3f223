/* What a pass is. A pass runs in a confined process whose memory does not outlast the job.
 * It reads files only through its context, and reports only through its Result. */
#pragma once

#include "protocol/request.h"
#include "protocol/result.h"

typedef enum {
    OPTION_FLAG, /* "true" or "false" */
    OPTION_TEXT, /* the last value counts */
    OPTION_LIST, /* may repeat; every value counts, in order */
} OptionKind;

/* The chain checks a request's options against these before any pass runs. Two passes may declare
 * one name, where it means the same to both. */
typedef struct {
    const char *name;
    OptionKind kind;
    const char *choices; /* the valid values with '|' between them, or NULL for any */
    const char *help;
} PassOption;

typedef struct {
    /* This pass's view of the job. `defines` and `include_dirs` are empty unless the pass is the
     * first. A pass may add options for those after it, such as the entry point that it wrote. */
    Request *request;
    bool is_first;
    bool is_last;
    bool may_pause; /* see Pass.resume */

    /* Asks the client for a file. The bytes last as long as the job; false when there is none. */
    bool (*read_file)(void *host, const char *path, Bytes *contents);
    /* Ends the job at once with this failed result, from however deep in a compiler. */
    void (*abandon)(void *host, const Result *result);
    /* Optional. Where a process may serve another job, this one is to be its last. */
    void (*spend_worker)(void *host);
    void *host;
} PassContext;

typedef struct {
    const char *name;
    const char *summary;
    Format from;
    Format to;
    const PassOption *options; /* ends with a NULL name; may be NULL */
    const char *outputs;       /* those it can add beside "object", with '|' between them */

    /* For a pass with from == to: the option that puts it in a chain that holds this format. */
    const char *enabled_by;

    /* Names the library and its version, or says why it is missing. The caller frees the text. */
    char *(*version)(void);

    /* Optional. Runs once in a template, on input of our own, to fill what the library would fill
     * lazily. `dialect` holds only the fields that protocol/dialect.h keeps. */
    void (*warm)(const Request *dialect);

    /* Sets the "object" output and appends to the diagnostics; `input` stays valid throughout. On
     * failure it sets a status too, and returns false. It calls result_limit_sharing if paths,
     * line numbers, unused defines or the clock can reach its output. Diagnostics need no call. */
    bool (*run)(const PassContext *context, Bytes input, Result *result);

    /* Optional. Where the context allows it, `run` may stop half-way: it sets `paused` and puts its
     * work so far in "object". The daemon shares the rest between jobs that got equally far, and
     * has it done by this, in a new process, with the same options and without defines. */
    bool (*resume)(const PassContext *context, Bytes work, Result *result);
} Pass;

/* A compiler that is loaded from the user's machine at start-up. */
typedef struct {
    const char *name; /* NULL for the default */
    const char *path; /* a library or a directory that holds it; NULL to try the usual places */
} ToolchainSpec;
