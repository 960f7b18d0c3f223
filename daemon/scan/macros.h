/* What a scan knows of each macro at the point that it has reached. Inside a conditional that could
 * not be resolved, each branch starts from the same knowledge, and at its end they are merged. */
#pragma once

#include "daemon/scan/outline.h"

typedef enum {
    MACRO_UNDEFINED,
    MACRO_KNOWN,   /* defined, by `definition` */
    MACRO_DEFINED, /* defined, but how is unknown */
    MACRO_UNKNOWN,
} MacroState;

typedef struct {
    MacroState state;
    const Outline *outline;
    const Item *definition;
} Knowledge;

typedef struct {
    Knowledge known;
    bool is_reserved;    /* the compiler may define it, or object to a definition */
    bool is_pinned;      /* defining it may give a diagnostic, even if it is never used */
    bool is_reached;     /* the residual program may expand or test it */
    uint32_t last_event; /* the number of its latest #define plus one, or 0 */

    /* Scratch for merging branches. */
    uint32_t stamp, branch_count;
    Knowledge merged;
} Macro;

typedef struct {
    uint32_t macro;
    Knowledge known;
} Change;

typedef struct {
    Change *items;
    uint32_t count, most;
} Changes;

typedef struct {
    Language language;
    NameSet names;
    Macro *macros; /* numbered as `names` */
    uint32_t open_forks, stamp;
    Changes undo, outcomes;
    uint64_t work;
} Macros;

/* An unresolved conditional. */
typedef struct {
    uint32_t undo_start, outcomes_start, branch_count;
} Fork;

/* Returns the macro's number, adding it if need be. Adding moves the others. */
uint32_t macros_add(Macros *macros, Name name);
Knowledge macros_look_up(Macros *macros, Name name);
bool macros_reserve(const Macros *macros, Name name);
void macros_set(Macros *macros, uint32_t macro, Knowledge known);

Fork macros_fork(Macros *macros);
/* Notes what the branch changed, and takes it back. */
void macros_end_branch(Macros *macros, Fork *fork);
/* Keeps what all the ended branches agree on. */
void macros_join(Macros *macros, const Fork *fork);

void macros_free(Macros *macros);
