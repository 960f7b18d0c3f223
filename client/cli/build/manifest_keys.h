/* The keys of a manifest, as one table from which checking and the JSON Schema both come. */
#pragma once

#include "support/yaml_tree.h"

typedef enum {
    KEY_VERSION,
    KEY_OUTPUT_DIR,
    KEY_DEFAULTS,
    KEY_SHADERS,
    KEY_SOURCE,
    KEY_IGNORE,
    KEY_ENTRY,
    KEY_TARGET,
    KEY_LANGUAGE,
    KEY_TOOLCHAIN,
    KEY_STAGE,
    KEY_PROFILE,
    KEY_TARGET_ENV,
    KEY_OPTIMIZE,
    KEY_DEBUG,
    KEY_DXC_ARGUMENTS,
    KEY_OPTIONS,
    KEY_INCLUDE_DIRS,
    KEY_DEFINES,
    KEY_MATRIX,
    KEY_EXCLUDE,
    KEY_OUTPUT,
    KEY_HEADER,
    KEY_ARCHIVE,
    KEY_REFLECTION,
    KEY_PDB,
    KEY_SYMBOL,
    KEY_COUNT,
} Key;

/* A manifest that is being read, and where its first error goes. */
typedef struct {
    const char *path;
    Buffer *error;
} Reading;

#define MANIFEST_FAIL(reading, node, ...)                                                          \
    yaml_tree_fail((reading)->error, (reading)->path, node, __VA_ARGS__)

/* Checks the keys and the shapes of their values; what follows relies on that. */
bool manifest_check(const Reading *reading, const YamlNode *root);
void manifest_append_schema(Buffer *schema);

/* NULL when `mapping` is NULL, or when the key is absent or has no value. */
const YamlNode *manifest_get(const YamlNode *mapping, Key key);

/* Whether a value is left out, or is ~ or null. */
bool manifest_is_null(const YamlNode *node);

/* Wherever a list is expected, one value stands for a list of one, and NULL for none. */
size_t manifest_count(const YamlNode *node);
const YamlNode *manifest_item(const YamlNode *node, size_t index);

/* The name of an item of `entry` or `target`, which may be a list or a mapping. */
const char *manifest_item_name(const YamlNode *item);

/* The usual file extension of a target that manifest_check has accepted. */
const char *manifest_extension(const char *target);
