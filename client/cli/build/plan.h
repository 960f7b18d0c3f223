/* The jobs of a build. A front end lists them as pairs of numbers and spells one out on demand, so
 * a plan keeps a few words a job. A Plan starts as {} and owns everything in it. */
#pragma once

#include "client/cli/build/packing.h"
#include "client/cli/build/search.h"
#include "client/cli/command.h"

enum {
    LIMIT_BUILD_JOBS = 1000000, /* counted before exclusions */
    MOST_DESTINATIONS = 5
};

typedef struct {
    char *path;
    char *symbol;
    const char *output; /* which of the result's outputs goes there */
    const Packing *packing;
    bool is_directory; /* the compiler names the file */
} Destination;

/* One job spelled out. It starts as {}, and owns all but `target`. */
typedef struct {
    char *source;
    char *entry; /* or NULL */
    const char *target;
    StringList defines; /* those that tell it from the shader's other permutations */
    uint64_t settings;  /* a hash of whatever else decides its result */
    size_t line, column;
    Destination destinations[MOST_DESTINATIONS];
    size_t destination_count;
} Job;

typedef struct {
    uint32_t group, permutation; /* the front end's own numbers */
    uint32_t bundle;             /* counts from 1; 0 for a job that shares no file */
    uint32_t name;               /* a hash of what it compiles, which outlives changed settings */
    uint64_t identity;           /* a hash of all that decides the files that it writes */
} Slot;

typedef struct {
    void (*describe)(const void *state, const Slot *slot, Job *job);
    /* Gives the command one request, or a report of why there is none. */
    void (*prepare)(const void *state, const Slot *slot, const Job *job, scd_client *client,
                    Command *command);
    void (*free)(void *state);
} FrontEnd;

typedef struct {
    char *path; /* of the manifest or the config */
    const FrontEnd *front_end;
    void *state;
    Search *searches;
    size_t search_count;
    Slot *slots;
    size_t count;
    size_t bundle_count; /* a bundle is the jobs that share an archive or a blob */
} Plan;

/* Takes over the destination's strings. */
void job_add_destination(Job *job, Destination destination);
/* Appends the source, the entry point, the target and the defines, for a person. */
void job_append_label(const Job *job, Buffer *label);
void job_free(Job *job);

void plan_add(Plan *plan, size_t group, size_t permutation);
void plan_describe(const Plan *plan, size_t index, Job *job);
void plan_append_label(const Plan *plan, size_t index, Buffer *label);

/* Completes the slots, and makes sure that no file is written twice and no source at all. */
bool plan_check(Plan *plan, Buffer *error);
void plan_free(Plan *plan);

/* Fills in a plan from the file at `path`. On failure, appends the cause to `error`; the plan
 * must still be freed, and its searches say where it has looked. */
typedef bool PlanLoader(const void *options, Plan *plan, Buffer *error);
