#include "client/cli/build/recipe.h"

#include <ctype.h>
#include <string.h>

#include "client/cli/build/pattern.h"
#include "client/cli/build/text.h"
#include "protocol/format.h"
#include "protocol/result.h"
#include "support/table.h"

#define DEFAULT_NAME "{path}{variant}.{ext}"

static const struct {
    Key key;
    const char *pattern; /* what `true` stands for */
    const char *output;
    const Packing *packing;
} file_kinds[RECIPE_FILE_KINDS] = {
    {KEY_OUTPUT, DEFAULT_NAME, OUTPUT_OBJECT, &packing_plain},
    {KEY_HEADER, DEFAULT_NAME ".h", OUTPUT_OBJECT, &packing_header},
    {KEY_ARCHIVE, DEFAULT_NAME ".scda", OUTPUT_OBJECT, &packing_archive},
    {KEY_REFLECTION, DEFAULT_NAME ".json", OUTPUT_REFLECTION, &packing_plain},
};

/* The keys that are request options of the same name. */
static const Key option_keys[] = {KEY_STAGE, KEY_PROFILE, KEY_TARGET_ENV, KEY_OPTIMIZE};

/* The last layer that has the key, or else the first. */
static Layer deciding_layer(const Recipe *recipe, Key key)
{
    Layer layer = LAYER_COUNT - 1;

    while (layer > 0 && !manifest_get(recipe->layers[layer], key))
        layer--;
    return layer;
}

static const YamlNode *setting(const Recipe *recipe, Key key)
{
    return manifest_get(recipe->layers[deciding_layer(recipe, key)], key);
}

static const char *setting_text(const Recipe *recipe, Key key)
{
    const YamlNode *node = setting(recipe, key);

    return node ? node->text : NULL;
}

static void add_option(Recipe *recipe, const char *name, const char *value)
{
    string_list_add(&recipe->options, name);
    string_list_add(&recipe->options, value);
}

static void add_options(Recipe *recipe, const char *name, const YamlNode *values)
{
    for (size_t i = 0; i < manifest_count(values); i++)
        add_option(recipe, name, manifest_item(values, i)->text);
}

static Bytes macro_name(const char *define)
{
    return (Bytes){define, strcspn(define, "=(")};
}

/* Compilers warn of a macro that is defined twice, so only its last define is kept. */
static void drop_overridden_defines(Recipe *recipe)
{
    StringList *defines = &recipe->defines, kept = {};
    Table last = {};

    for (size_t i = 0; i < defines->count; i++)
        table_put(&last, macro_name(defines->items[i]), defines->items[i]);
    for (size_t i = 0; i < defines->count; i++) {
        Bytes name = macro_name(defines->items[i]);
        if (table_get(&last, name) == defines->items[i] && !matrix_axis(&recipe->matrix, name))
            string_list_add(&kept, defines->items[i]);
    }
    table_free(&last, NULL);
    string_list_free(defines);
    *defines = kept;
}

static void add_defines(Recipe *recipe, const YamlNode *node)
{
    for (size_t i = 0; i < manifest_count(node); i++) {
        const YamlNode *item = manifest_item(node, i);
        if (node->kind != YAML_TREE_MAPPING)
            string_list_add(&recipe->defines, item->text);
        else if (manifest_is_null(item))
            string_list_add(&recipe->defines, item->key->text);
        else
            string_list_adopt(&recipe->defines,
                              string_format("%s=%s", item->key->text, item->text));
    }
}

static void merge_lists(Recipe *recipe)
{
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        const YamlNode *options = manifest_get(recipe->layers[layer], KEY_OPTIONS);
        /* The more particular layer's directories are searched first. */
        const YamlNode *directories =
            manifest_get(recipe->layers[LAYER_COUNT - 1 - layer], KEY_INCLUDE_DIRS);

        add_defines(recipe, manifest_get(recipe->layers[layer], KEY_DEFINES));
        add_options(recipe, "dxc-argument", manifest_get(recipe->layers[layer], KEY_DXC_ARGUMENTS));
        for (size_t i = 0; i < manifest_count(options); i++)
            add_options(recipe, options->items[i]->key->text, options->items[i]);
        for (size_t i = 0; i < manifest_count(directories); i++)
            string_list_adopt(&recipe->include_dirs,
                              path_join(recipe->directory, manifest_item(directories, i)->text));
    }
    drop_overridden_defines(recipe);
}

static void merge_options(Recipe *recipe)
{
    const YamlNode *debug = setting(recipe, KEY_DEBUG);
    bool wanted = false;

    if (recipe->entry)
        add_option(recipe, "entry", recipe->entry);
    for (size_t i = 0; i < COUNT_OF(option_keys); i++) {
        const YamlNode *node = setting(recipe, option_keys[i]);
        if (!node)
            continue;
        add_option(recipe, node->key->text, node->text);
        for (char *each = recipe->options.items[recipe->options.count - 1]; *each; each++)
            *each = (char)tolower((unsigned char)*each);
    }
    if (recipe->pdb_directory || (debug && yaml_tree_boolean(debug, &wanted) && wanted))
        add_option(recipe, "debug", "true");
}

static bool merge_patterns(Recipe *recipe, const Reading *reading)
{
    const YamlNode *symbol = setting(recipe, KEY_SYMBOL);
    bool writes_code = false;

    for (size_t i = 0; i < RECIPE_FILE_KINDS; i++) {
        const YamlNode *node = setting(recipe, file_kinds[i].key);
        bool wanted = false;
        if (!node || yaml_tree_boolean(node, &wanted))
            recipe->patterns[i] = wanted ? file_kinds[i].pattern : NULL;
        else if (pattern_check(reading, node, &recipe->matrix))
            recipe->patterns[i] = node->text;
        else
            return false;
        writes_code |= recipe->patterns[i] && file_kinds[i].key != KEY_REFLECTION;
    }
    if (!writes_code && !setting(recipe, KEY_OUTPUT))
        recipe->patterns[0] = DEFAULT_NAME;
    recipe->symbol = symbol ? symbol->text : DEFAULT_NAME;
    return !symbol || pattern_check(reading, symbol, &recipe->matrix);
}

bool recipe_merge(Recipe *recipe, const Reading *reading)
{
    matrix_read(&recipe->matrix, setting(recipe, KEY_MATRIX));
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        bool inherited = setting(recipe, KEY_MATRIX) ? layer < deciding_layer(recipe, KEY_MATRIX)
                                                     : layer < LAYER_SHADER;
        if (!matrix_exclude(&recipe->matrix, reading,
                            manifest_get(recipe->layers[layer], KEY_EXCLUDE), inherited))
            return false;
    }
    if (format_from_name(recipe->target) == FORMAT_DXIL)
        recipe->pdb_directory = setting_text(recipe, KEY_PDB);
    merge_options(recipe);
    merge_lists(recipe);
    recipe->language = setting_text(recipe, KEY_LANGUAGE);
    recipe->toolchain = setting_text(recipe, KEY_TOOLCHAIN);
    recipe->hash = text_hash(text_hash(0, recipe->language), recipe->toolchain);
    recipe->hash = text_hash(recipe->hash, recipe->pdb_directory);
    recipe->hash = text_hash_list(recipe->hash, &recipe->defines);
    recipe->hash = text_hash_list(recipe->hash, &recipe->include_dirs);
    recipe->hash = text_hash_list(recipe->hash, &recipe->options);
    if (!merge_patterns(recipe, reading))
        return false;
    for (size_t i = 0; i < RECIPE_FILE_KINDS; i++)
        recipe->hash = text_hash(recipe->hash, recipe->patterns[i]);
    return true;
}

static Destination name_destination(const Recipe *recipe, size_t kind, Naming naming)
{
    Destination destination = {.output = file_kinds[kind].output,
                               .packing = file_kinds[kind].packing};

    naming.all_permutations = destination.packing->bundles;
    char *name = pattern_expand(recipe->patterns[kind], &naming);
    destination.path = path_join(recipe->output_directory, name);
    free(name);
    if (file_kinds[kind].key == KEY_HEADER) {
        name = pattern_expand(recipe->symbol, &naming);
        destination.symbol = text_to_identifier(path_below(name));
        free(name);
    }
    return destination;
}

void recipe_describe(const Recipe *recipe, const char *source, size_t permutation, Job *job)
{
    const Naming naming = {.source = source,
                           .entry = recipe->entry,
                           .target = recipe->target,
                           .one_of_several_entries = recipe->one_of_several_entries,
                           .matrix = &recipe->matrix,
                           .permutation = permutation};

    *job = (Job){.source = path_join(recipe->directory, source),
                 .entry = string_copy(recipe->entry),
                 .target = recipe->target,
                 .settings = recipe->hash,
                 .line = recipe->layers[LAYER_SHADER]->line,
                 .column = recipe->layers[LAYER_SHADER]->column};
    for (size_t i = 0; i < recipe->matrix.axis_count; i++) {
        const Axis *axis = &recipe->matrix.axes[i];
        const char *value = axis_value(axis, permutation);
        if (value)
            string_list_adopt(&job->defines, string_format("%s=%s", axis->name, value));
    }
    for (size_t kind = 0; kind < RECIPE_FILE_KINDS; kind++)
        if (recipe->patterns[kind])
            job_add_destination(job, name_destination(recipe, kind, naming));
    if (recipe->pdb_directory)
        job_add_destination(
            job, (Destination){path_join(recipe->output_directory, recipe->pdb_directory), NULL,
                               "pdb", &packing_plain, true});
}

static bool uses_dxc(const Recipe *recipe, const Job *job)
{
    Format from =
        recipe->language ? format_from_name(recipe->language) : format_from_path(job->source);

    return from == FORMAT_HLSL || (!from && setting(recipe, KEY_PROFILE)) ||
           format_from_name(recipe->target) == FORMAT_DXIL;
}

scd_request *recipe_request(const Recipe *recipe, const Job *job)
{
    scd_request *request = scd_request_new(job->source, recipe->target);

    if (recipe->language)
        scd_request_set_format(request, recipe->language);
    if (recipe->toolchain)
        scd_request_set_toolchain(request, recipe->toolchain);
    for (size_t i = 0; i < recipe->defines.count; i++)
        scd_request_add_define(request, recipe->defines.items[i]);
    for (size_t i = 0; i < job->defines.count; i++)
        scd_request_add_define(request, job->defines.items[i]);
    for (size_t i = 0; i < recipe->include_dirs.count; i++)
        scd_request_add_include_dir(request, recipe->include_dirs.items[i]);
    for (size_t i = 0; i < recipe->options.count; i += 2)
        if (strcmp(recipe->options.items[i], "dxc-argument") != 0 || uses_dxc(recipe, job))
            scd_request_add_option(request, recipe->options.items[i], recipe->options.items[i + 1]);
    for (size_t i = 0; i < job->destination_count; i++)
        if (strcmp(job->destinations[i].output, OUTPUT_OBJECT) != 0)
            scd_request_add_output(request, job->destinations[i].output);
    return request;
}

void recipe_free(Recipe *recipe)
{
    matrix_free(&recipe->matrix);
    string_list_free(&recipe->defines);
    string_list_free(&recipe->include_dirs);
    string_list_free(&recipe->options);
}
