/* How a manifest's shader is compiled for one entry point and one target: its layers of settings,
 * merged. A Recipe starts as {}, and borrows from the manifest's tree. */
#pragma once

#include "client/cli/build/matrix.h"
#include "client/cli/build/plan.h"

/* Later layers override earlier ones. */
typedef enum {
    LAYER_DEFAULTS,
    LAYER_DEFAULT_ENTRY,
    LAYER_DEFAULT_TARGET,
    LAYER_SHADER,
    LAYER_ENTRY,
    LAYER_TARGET,
    LAYER_COUNT,
} Layer;

enum {
    RECIPE_FILE_KINDS = 4
};

typedef struct {
    /* The caller fills these in. */
    const YamlNode *layers[LAYER_COUNT]; /* mappings, or NULL */
    const char *entry;                   /* or NULL */
    const char *target;
    bool one_of_several_entries;
    const char *directory, *output_directory;

    Matrix matrix;
    StringList defines, include_dirs;
    StringList options; /* a name, its value, the next name */
    const char *language, *toolchain, *symbol;
    const char *pdb_directory;               /* NULL unless the target is DXIL */
    const char *patterns[RECIPE_FILE_KINDS]; /* NULL for a kind that is not written */
    uint64_t hash;
} Recipe;

bool recipe_merge(Recipe *recipe, const Reading *reading);

/* `source` is as the manifest names it. */
void recipe_describe(const Recipe *recipe, const char *source, size_t permutation, Job *job);
scd_request *recipe_request(const Recipe *recipe, const Job *job);
void recipe_free(Recipe *recipe);
