/* What the fuzz targets share. An input may hold several files: its head comes first, and each line
 * "--- NAME" starts a file. */
#pragma once

#include "support/bytes.h"

/* Each target defines this. */
void fuzz_one(Bytes input);

/* Ends the run as a finding unless the condition holds. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
[[noreturn]] void fuzz_fail(const char *file, int line, const char *condition);

/* Declares the replacement for a function that meson.build has the linker wrap. */
#define STAND_IN(name) typeof(name) __wrap_##name

typedef struct {
    char *name;     /* "" for the head */
    Bytes contents; /* in a block of exactly this size, so that ASan sees a read past the end */
} Section;

typedef struct {
    Section *items; /* the head is the first */
    size_t count;
} Sections;

Sections sections_split(Bytes input);
/* NULL when there is none. */
const Section *sections_find(const Sections *sections, const char *name);
void sections_free(Sections *sections);

/* Copies to a block of exactly this size, which the caller frees. */
char *exact_copy(Bytes bytes);

/* Gives a frame its lengths. The text's first line is the header, and '|' ends each blob. */
void append_frame(Buffer *output, Bytes text);
