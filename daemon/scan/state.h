/* The inside of a Scan. The walk (scan.c) records the residual program as events; reach.c then
 * finds the macros that it can use, and keys.c hashes the events that matter. */
#pragma once

#include "daemon/scan/macros.h"
#include "support/table.h"

enum {
    /* glslang fails past 64, counting skipped conditionals and those of the including files. */
    DEEPEST_NESTING = 60,
    DEEPEST_INCLUDE = 100,

    /* The numbers of files; those that were asked for follow, in the order of asking. */
    FILE_DEFINES = 0,
    FILE_SOURCE = 1,
};

typedef struct {
    char *path;
    const Outline *outline; /* NULL when there is no such file */
    char *route;            /* see search_note_route */
    uint32_t number;
    uint32_t once; /* the macro that stands for its #pragma once, or NAME_NONE */
    bool *reached; /* for each name of the outline */
} File;

typedef enum {
    EVENT_TEXT, /* tokens for the compiler: text, a directive, or an unresolved condition */
    EVENT_MACRO,
    EVENT_LEXED, /* an oddity that the compiler lexes, whether or not it uses it */
    EVENT_FORK,  /* opens an unresolved conditional, whose first condition may be an #elif */
    EVENT_ELSE,
    EVENT_ENDIF,
    EVENT_TRIED,   /* a path for an #include */
    EVENT_ENTERED, /* the file that was tried last */
    EVENT_LEFT,
} EventKind;

typedef struct {
    uint8_t kind;
    uint8_t detail; /* of EVENT_ENTERED, an Entry; otherwise whether glslang is in a conditional */
    uint32_t file, item;
    uint32_t subject; /* the macro, or the file that was tried */
    uint32_t earlier; /* as Macro.last_event, for the #define before this one */
} Event;

typedef enum {
    ENTRY_PLAIN = 1,
    ENTRY_EMPTY,
    ENTRY_UNLESS_ONCE, /* whether #pragma once keeps it out is unknown */
} Entry;

typedef struct {
    bool is_unresolved;
    bool in_branch;
    bool is_decided; /* no later branch can be taken */
    Fork fork;
    uint32_t tested; /* the macro of an unresolved #ifdef or #ifndef, or NAME_NONE */
    bool is_defined_otherwise;
} Conditional;

typedef struct {
    File *file;
    uint32_t item;
    size_t attempt; /* at the #include in hand */
    bool is_forked;
    Fork fork;
} Cursor;

struct Scan {
    const Request *request;
    Language language;
    const char *obstacle;
    bool may_be_es, may_forbid_continuations;
    bool version_is_late; /* something stands before an ES shader's #version */
    bool has_once, has_two_spellings;
    bool needs_places;
    bool is_waiting; /* for the last of `files` */
    uint64_t budget; /* for macros.work */

    Buffer defines; /* the request's, as directives */
    Outline *defines_outline;
    File **files;
    uint32_t file_count;
    Table files_by_path;

    Macros macros;
    Cursor cursors[DEEPEST_INCLUDE];
    size_t cursor_count;
    Conditional conditionals[DEEPEST_NESTING];
    size_t depth;
    Event *events;
    uint32_t event_count;
};

static inline const Item *event_item(const Scan *scan, const Event *event)
{
    return &scan->files[event->file]->outline->items[event->item];
}

/* Keeps the first reason. */
void scan_give_up(Scan *scan, const char *reason);
/* Counts work, and gives up past the budget. False once the scan has given up, for any reason. */
bool scan_spend(Scan *scan, uint64_t work);

/* prelude.c: reads the request's defines and options, and the source's #version. */
void prelude_read(Scan *scan, const Outline *source);

/* search.c: the path that the compiler tries at this attempt for the innermost cursor's #include,
 * for the caller to free. NULL after the last, and when the scan gives up. */
char *search_candidate(Scan *scan, Bytes quoted_name, size_t attempt);
/* On Windows, DXC takes a/b.h and a\b.h for two files. Notes whether that attempt may have spelt
 * the file otherwise than an earlier one did. */
void search_note_route(Scan *scan, Bytes quoted_name, size_t attempt, File *file);
char *search_source_path(Scan *scan);

/* reach.c: marks the macros that the events can expand or test. */
void reach_macros(Scan *scan);
