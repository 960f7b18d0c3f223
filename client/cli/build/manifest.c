#include "client/cli/build/manifest.h"

#include <string.h>

#include "client/cli/build/recipe.h"
#include "client/cli/build/text.h"
#include "client/cli/dxc.h"
#include "protocol/format.h"
#include "support/file.h"
#include "support/table.h"

/* The permutations of one source under one recipe. */
typedef struct {
    const char *source; /* borrowed from one of the plan's searches */
    size_t recipe;
} Group;

typedef struct {
    YamlNode *root;
    char *directory, *output_directory;
    Recipe *recipes;
    size_t recipe_count;
    Group *groups;
    size_t group_count;
} Manifest;

typedef struct {
    Reading reading;
    Manifest *manifest;
    Plan *plan;
    const YamlNode *defaults;
    size_t combinations; /* so far, before exclusions */
} Loader;

typedef struct {
    const char **paths;
    size_t count;
    Table seen; /* also holds those that are ignored */
} Sources;

static const Search *run_search(const Loader *loader, const YamlNode *glob, bool wanted)
{
    Plan *plan = loader->plan;

    plan->searches = memory_extend(plan->searches, plan->search_count, sizeof *plan->searches);
    Search *search = &plan->searches[plan->search_count++];
    *search = (Search){.base = string_copy(loader->manifest->directory),
                       .pattern = string_copy(glob->text),
                       .skipped = string_copy(loader->manifest->output_directory),
                       .takes_directories = !wanted};
    search_run(search);
    return search;
}

static bool find_sources(const Loader *loader, const YamlNode *globs, bool wanted, Sources *sources)
{
    for (size_t i = 0; i < manifest_count(globs); i++) {
        const YamlNode *glob = manifest_item(globs, i);
        const Search *search = run_search(loader, glob, wanted);
        if (search->error)
            return MANIFEST_FAIL(&loader->reading, glob, "'%s': %s", glob->text, search->error);
        if (wanted && !search->matches.count)
            return MANIFEST_FAIL(
                &loader->reading, glob, "no file matches '%s'%s", glob->text,
                !SYSTEM_IS_WINDOWS && strchr(glob->text, '\\') ? "; write paths with '/'" : "");
        for (size_t j = 0; j < search->matches.count; j++) {
            char *normal = path_fold(path_normalize(".", search->matches.items[j]));
            if (!table_put(&sources->seen, bytes_of_string(normal), sources) && wanted) {
                sources->paths = memory_extend(sources->paths, sources->count, sizeof(char *));
                sources->paths[sources->count++] = search->matches.items[j];
            }
            free(normal);
        }
    }
    return true;
}

static bool add_jobs(Loader *loader, const Sources *sources)
{
    Manifest *manifest = loader->manifest;
    const Recipe *recipe = &manifest->recipes[manifest->recipe_count - 1];
    const YamlNode *shader = recipe->layers[LAYER_SHADER];
    size_t before = loader->plan->count;
    /* A shader counts even where all of its sources are ignored, which bounds the recipes. */
    size_t size = saturating_product(recipe->matrix.size, sources->count ? sources->count : 1);

    if (size > LIMIT_BUILD_JOBS - loader->combinations) {
        const YamlNode *matrix = manifest_get(shader, KEY_MATRIX);
        return MANIFEST_FAIL(&loader->reading, matrix ? matrix : shader,
                             "this takes the build past the limit of %d jobs, counted before "
                             "exclusions; split the matrix into the parts that are used",
                             LIMIT_BUILD_JOBS);
    }
    loader->combinations += size;
    for (size_t i = 0; i < sources->count; i++) {
        manifest->groups = memory_extend(manifest->groups, manifest->group_count, sizeof(Group));
        manifest->groups[manifest->group_count] =
            (Group){sources->paths[i], manifest->recipe_count - 1};
        for (size_t permutation = 0; permutation < recipe->matrix.size; permutation++)
            if (!matrix_excludes(&recipe->matrix, permutation))
                plan_add(loader->plan, manifest->group_count, permutation);
        manifest->group_count++;
    }
    return loader->plan->count > before || !sources->count ||
           MANIFEST_FAIL(&loader->reading, shader, "'exclude' leaves no permutation to build");
}

/* The entry points or the targets of a shader: its own, or else the defaults. */
static const YamlNode *variants_of(const Loader *loader, const YamlNode *shader, Key key)
{
    const YamlNode *own = manifest_get(shader, key);

    return own ? own : manifest_get(loader->defaults, key);
}

/* The settings that `layer` gives to the entry point or the target of that name. */
static const YamlNode *variant_settings(const YamlNode *layer, Key key, const char *name)
{
    const YamlNode *variants = manifest_get(layer, key);

    for (size_t i = 0; variants && variants->kind == YAML_TREE_MAPPING && i < variants->count; i++)
        if (strcmp(variants->items[i]->key->text, name) == 0)
            return variants->items[i];
    return NULL;
}

static bool add_recipe(Loader *loader, const YamlNode *shader, const char *entry,
                       const char *target)
{
    Manifest *manifest = loader->manifest;

    manifest->recipes = memory_extend(manifest->recipes, manifest->recipe_count, sizeof(Recipe));
    Recipe *recipe = &manifest->recipes[manifest->recipe_count++];
    *recipe = (Recipe){
        .layers = {[LAYER_DEFAULTS] = loader->defaults,
                   [LAYER_DEFAULT_ENTRY] = variant_settings(loader->defaults, KEY_ENTRY, entry),
                   [LAYER_DEFAULT_TARGET] = variant_settings(loader->defaults, KEY_TARGET, target),
                   [LAYER_SHADER] = shader,
                   [LAYER_ENTRY] = variant_settings(shader, KEY_ENTRY, entry),
                   [LAYER_TARGET] = variant_settings(shader, KEY_TARGET, target)},
        .entry = entry[0] ? entry : NULL,
        .target = format_name(format_from_name(target)),
        .one_of_several_entries = manifest_count(variants_of(loader, shader, KEY_ENTRY)) > 1,
        .directory = manifest->directory,
        .output_directory = manifest->output_directory};
    return recipe_merge(recipe, &loader->reading);
}

static bool add_shader(Loader *loader, const YamlNode *shader)
{
    const YamlNode *entries = variants_of(loader, shader, KEY_ENTRY);
    const YamlNode *targets = variants_of(loader, shader, KEY_TARGET);
    Sources sources = {};
    bool ok = find_sources(loader, manifest_get(loader->defaults, KEY_IGNORE), false, &sources) &&
              find_sources(loader, manifest_get(shader, KEY_IGNORE), false, &sources) &&
              find_sources(loader, manifest_get(shader, KEY_SOURCE), true, &sources);

    for (size_t i = 0; ok && i < (entries ? manifest_count(entries) : 1); i++) {
        for (size_t j = 0; ok && j < (targets ? manifest_count(targets) : 1); j++) {
            const char *entry = entries ? manifest_item_name(manifest_item(entries, i)) : "";
            const char *target = targets ? manifest_item_name(manifest_item(targets, j)) : "spirv";
            ok = add_recipe(loader, shader, entry, target) && add_jobs(loader, &sources);
        }
    }
    table_free(&sources.seen, NULL);
    free(sources.paths);
    return ok;
}

static const Recipe *recipe_of(const Manifest *manifest, const Slot *slot)
{
    return &manifest->recipes[manifest->groups[slot->group].recipe];
}

static void describe(const void *state, const Slot *slot, Job *job)
{
    const Manifest *manifest = state;

    recipe_describe(recipe_of(manifest, slot), manifest->groups[slot->group].source,
                    slot->permutation, job);
}

static void prepare(const void *state, const Slot *slot, const Job *job, scd_client *client,
                    Command *command)
{
    scd_request *request = recipe_request(recipe_of(state, slot), job);

    if (dxc_check_files_are_written(request, "the keys output, pdb and reflection",
                                    &command->report))
        command_add_request(command, request);
    else
        scd_request_free(request);
}

static void manifest_free(void *state)
{
    Manifest *manifest = state;

    for (size_t i = 0; i < manifest->recipe_count; i++)
        recipe_free(&manifest->recipes[i]);
    free(manifest->recipes);
    free(manifest->groups);
    free(manifest->directory);
    free(manifest->output_directory);
    yaml_tree_free(manifest->root);
    free(manifest);
}

bool manifest_load(const void *options, Plan *plan, Buffer *error)
{
    static const FrontEnd front_end = {describe, prepare, manifest_free};
    const char *chosen = ((const ManifestOptions *)options)->output_directory;
    Manifest *manifest = memory_zeroed(1, sizeof *manifest);
    Loader loader = {.reading = {plan->path, error}, .manifest = manifest, .plan = plan};

    plan->front_end = &front_end;
    plan->state = manifest;
    manifest->root = yaml_tree_load(plan->path, error);
    if (!manifest->root || !manifest_check(&loader.reading, manifest->root))
        return false;

    const YamlNode *shaders = manifest_get(manifest->root, KEY_SHADERS);
    const YamlNode *own = manifest_get(manifest->root, KEY_OUTPUT_DIR);
    manifest->directory = path_directory(plan->path);
    manifest->output_directory =
        chosen ? string_copy(chosen) : path_join(manifest->directory, own ? own->text : "out");
    loader.defaults = manifest_get(manifest->root, KEY_DEFAULTS);
    for (size_t i = 0; i < shaders->count; i++)
        if (!add_shader(&loader, shaders->items[i]))
            return false;
    return true;
}
