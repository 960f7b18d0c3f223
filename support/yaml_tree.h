/* A YAML document as a tree with positions, for the config and for manifests. Aliases, duplicate
 * keys, second documents and deep nesting are refused. The root owns every node. */
#pragma once

#include "support/bytes.h"

typedef enum {
    YAML_TREE_SCALAR,
    YAML_TREE_SEQUENCE,
    YAML_TREE_MAPPING,
} YamlKind;

typedef struct YamlNode YamlNode;

struct YamlNode {
    YamlKind kind;
    size_t line, column; /* both count from 1 */
    char *text;          /* of a scalar; "" where the value is left out */
    YamlNode *key;       /* of an item in a mapping: always a scalar */
    YamlNode **items;
    size_t count;
};

/* An empty file gives an empty mapping. On failure, returns NULL and appends
 * "path:line:column: cause" to `error`. */
YamlNode *yaml_tree_load(const char *path, Buffer *error);
YamlNode *yaml_tree_parse(const char *path, Bytes text, Buffer *error);
void yaml_tree_free(YamlNode *node);

/* Appends "path:line:column: " and the message to `error`. Returns false. */
PRINTF_LIKE(4, 5)
bool yaml_tree_fail(Buffer *error, const char *path, const YamlNode *node, const char *format, ...);

/* Reads true, false, yes, no, on or off, in any letter case. */
bool yaml_tree_boolean(const YamlNode *node, bool *value);
