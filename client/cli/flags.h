/* Command lines of our own, read by a table that also gives their --help. Values may follow as the
 * next word, after '=' for a long flag, or joined to a short one. */
#pragma once

#include "client/cli/command.h"

typedef struct {
    const char *name;       /* with its dashes */
    const char *value_name; /* NULL when it takes no value */
    const char *help;
    int action; /* the caller's */
    const char *option, *option_value;
} Flag;

typedef struct {
    const char *usage; /* the lines above the flags in --help */
    const Flag *flags; /* ends with a NULL name */
    const StringList *words;
    size_t next;
    bool flags_ended;
    Report *report;
} FlagReader;

typedef enum {
    WORD_END, /* also after --help or an error, which are then in the report */
    WORD_FLAG,
    WORD_OPERAND,
    WORD_UNKNOWN, /* the value is the word; the caller may take it, or call flags_refuse */
} WordKind;

WordKind flags_next(FlagReader *reader, const Flag **flag, const char **value);

/* Reports the unknown flag, with the nearest known one. Returns false. */
bool flags_refuse(const FlagReader *reader, const char *word);

/* Whether --help or an error has ended the reading. */
bool flags_stopped(const FlagReader *reader);

/* For commands whose flags take no values: ORs their actions together, and keeps up to one operand.
 * `operand` is NULL if there may be none. False when the report is the whole answer. */
bool flags_read_simple(FlagReader *reader, unsigned *actions, const char **operand);
