/* Finds what a GLSL or HLSL job's compiler will really see, without running it, so that jobs which
 * differ only in what cannot matter get one key. It does no I/O, and its work is bounded. */
#pragma once

#include "daemon/digest.h"
#include "protocol/request.h"

/* A file, lexed once for all the jobs that read it. It borrows the contents. Never NULL: a file
 * that cannot be lexed with certainty makes the scans that meet it give up. */
typedef struct Outline Outline;

Outline *outline_new(Bytes contents);
size_t outline_memory(const Outline *outline);
void outline_free(Outline *outline);

/* It borrows the request and every outline supplied. */
typedef struct Scan Scan;

typedef enum {
    SCAN_NEEDS_FILE,
    SCAN_DONE,
    SCAN_GAVE_UP,
} ScanStep;

typedef struct {
    /* Equal for two jobs with equal options only if the compiler sees the same tokens and macros in
     * both, and asks for the same files by their place in the order of asking. */
    Digest text;
    /* Tells apart jobs on the same files whose equal text came from different lines. */
    Digest places;
    /* __LINE__ or __FILE__ can be reached, so `text` alone is no key. */
    bool needs_places;
} ScanKeys;

/* The request's `from` is FORMAT_GLSL or FORMAT_HLSL. */
Scan *scan_new(const Request *request, const Outline *source);

/* Returns SCAN_NEEDS_FILE until scan_supply has answered. Each path is asked for once, spelt as the
 * compiler will spell it. */
ScanStep scan_run(Scan *scan);
const char *scan_wanted_path(const Scan *scan);
/* NULL when there is no such file. */
void scan_supply(Scan *scan, const Outline *file);

/* After SCAN_DONE. */
ScanKeys scan_keys(Scan *scan);
/* After SCAN_GAVE_UP: static text that completes "cannot be shared because ...". */
const char *scan_obstacle(const Scan *scan);

void scan_free(Scan *scan);
