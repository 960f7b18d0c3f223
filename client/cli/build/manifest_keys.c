#include "client/cli/build/manifest_keys.h"

#include <ctype.h>
#include <string.h>

#include "support/nearest.h"

/* Where a key may stand. A shader takes the keys of `defaults`, which takes those of a variant:
 * the settings under one entry point or one target. */
typedef enum {
    PLACE_VARIANT,
    PLACE_DEFAULTS,
    PLACE_SHADER,
    PLACE_TOP,
} Place;

static const struct {
    const char *name, *description;
} places[] = {
    [PLACE_VARIANT] = {"variant", "under one entry point or target"},
    [PLACE_DEFAULTS] = {"defaults", "under 'defaults'"},
    [PLACE_SHADER] = {"shader", "in an item of 'shaders'"},
    [PLACE_TOP] = {"manifest", "at the top"},
};

typedef struct KeyInfo KeyInfo;

typedef struct {
    bool (*check)(const Reading *reading, const KeyInfo *key, const YamlNode *node);
    const char *schema; /* with ' for ", and @ for one value */
} Type;

struct KeyInfo {
    const char *name;
    Place place;
    const Type *type;
    const char *help;
    const char *const *choices; /* ends with NULL; NULL for any text */
};

static const char *const versions[] = {"1", NULL};
static const char *const levels[] = {"none", "size", "performance", NULL};
static const char *const languages[] = {"glsl", "hlsl", "spirv", "spirv-asm", "dxbc", NULL};
static const char *const targets[] = {"spirv", "dxil",      "msl",        "hlsl", "glsl",
                                      "essl",  "spirv-asm", "reflection", NULL};
static const char *const extensions[] = {"spv",  "dxil", "metal",  "hlsl",
                                         "glsl", "essl", "spvasm", "json"};
static_assert(COUNT_OF(extensions) + 1 == COUNT_OF(targets), "one extension for each target");

static bool check_keys(const Reading *reading, const YamlNode *mapping, Place place);

bool manifest_is_null(const YamlNode *node)
{
    return node->text &&
           (!node->text[0] || strcmp(node->text, "~") == 0 || strcmp(node->text, "null") == 0);
}

size_t manifest_count(const YamlNode *node)
{
    return !node ? 0 : node->kind == YAML_TREE_SCALAR ? 1 : node->count;
}

const YamlNode *manifest_item(const YamlNode *node, size_t index)
{
    return node->kind == YAML_TREE_SCALAR ? node : node->items[index];
}

const char *manifest_item_name(const YamlNode *item)
{
    return item->key && (!item->text || manifest_is_null(item)) ? item->key->text : item->text;
}

static size_t find_choice(const char *const *choices, const char *text)
{
    size_t index = 0;

    while (choices[index] && strcasecmp(choices[index], text) != 0)
        index++;
    return index;
}

const char *manifest_extension(const char *target)
{
    return extensions[find_choice(targets, target)];
}

static bool expect(const Reading *reading, const KeyInfo *key, const YamlNode *node, YamlKind kind,
                   const char *wanted)
{
    return node->kind == kind ||
           MANIFEST_FAIL(reading, node, "'%s' takes %s%s", key->name, wanted,
                         node->kind == YAML_TREE_MAPPING && kind == YAML_TREE_SCALAR
                             ? "; quote text that starts with '{'"
                             : "");
}

static bool check_text(const Reading *reading, const KeyInfo *key, const YamlNode *node)
{
    if (!expect(reading, key, node, YAML_TREE_SCALAR, "text here"))
        return false;
    if (!node->text[0])
        return MANIFEST_FAIL(reading, node, "an empty value in '%s'", key->name);
    if (!key->choices || key->choices[find_choice(key->choices, node->text)])
        return true;
    MANIFEST_FAIL(reading, node, "unknown %s '%s'; expected ", key->name, node->text);
    for (size_t i = 0; key->choices[i]; i++)
        buffer_printf(reading->error, "%s%s", i ? ", " : "", key->choices[i]);
    return false;
}

static bool check_flag(const Reading *reading, const KeyInfo *key, const YamlNode *node)
{
    bool value;

    return yaml_tree_boolean(node, &value) ||
           MANIFEST_FAIL(reading, node, "'%s' takes true or false", key->name);
}

static bool check_list(const Reading *reading, const KeyInfo *key, const YamlNode *node)
{
    if (node->kind == YAML_TREE_MAPPING)
        return expect(reading, key, node, YAML_TREE_SCALAR, "text or a list");
    for (size_t i = 0; i < manifest_count(node); i++)
        if (!check_text(reading, key, manifest_item(node, i)))
            return false;
    return true;
}

static bool check_variants(const Reading *reading, const KeyInfo *key, const YamlNode *node)
{
    if (!manifest_count(node))
        return MANIFEST_FAIL(reading, node, "'%s' is empty, so nothing would be built", key->name);
    if (node->kind != YAML_TREE_MAPPING)
        return check_list(reading, key, node);
    for (size_t i = 0; i < node->count; i++)
        if (!check_text(reading, key, node->items[i]->key) ||
            !(manifest_is_null(node->items[i]) ||
              check_keys(reading, node->items[i], PLACE_VARIANT)))
            return false;
    return true;
}

/* `ends` are the characters that may follow the name. */
static bool check_macro_name(const Reading *reading, const YamlNode *node, const char *ends)
{
    const char *end = node->text;

    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    return (end > node->text && !isdigit((unsigned char)node->text[0]) && strchr(ends, *end)) ||
           MANIFEST_FAIL(reading, node, "'%s' is not a macro name%s", node->text,
                         strchr(ends, '=') ? " or NAME=VALUE" : "");
}

static bool check_defines(const Reading *reading, const KeyInfo *key, const YamlNode *node)
{
    bool is_mapping = node->kind == YAML_TREE_MAPPING;

    for (size_t i = 0; i < manifest_count(node); i++) {
        const YamlNode *item = manifest_item(node, i);
        if (item->kind != YAML_TREE_SCALAR)
            return MANIFEST_FAIL(reading, item, "'%s' takes %s", key->name,
                                 is_mapping ? "one value for a name; put several in 'matrix'"
                                            : "NAME=VALUE items, or NAME: VALUE with no dash");
        if (!check_macro_name(reading, is_mapping ? item->key : item, is_mapping ? "(" : "(="))
            return false;
    }
    return true;
}

/* A mapping from names to a value or a list of them. */
static bool check_options(const Reading *reading, const KeyInfo *key, const YamlNode *node)
{
    if (!expect(reading, key, node, YAML_TREE_MAPPING, "a mapping such as NAME: [0, 1]"))
        return false;
    for (size_t i = 0; i < node->count; i++) {
        const YamlNode *values = node->items[i];
        if (values->kind == YAML_TREE_MAPPING || !manifest_count(values))
            return MANIFEST_FAIL(reading, values, "'%s' needs a value, or a list of values",
                                 values->key->text);
        for (size_t j = 0; j < values->count; j++)
            if (!expect(reading, key, values->items[j], YAML_TREE_SCALAR, "text here"))
                return false;
    }
    return true;
}

static bool check_matrix(const Reading *reading, const KeyInfo *key, const YamlNode *node)
{
    bool ok = check_options(reading, key, node);

    for (size_t i = 0; ok && i < node->count; i++)
        ok = check_macro_name(reading, node->items[i]->key, "");
    return ok;
}

static bool check_rules(const Reading *reading, const KeyInfo *key, const YamlNode *node)
{
    bool ok = expect(reading, key, node, YAML_TREE_SEQUENCE, "a list such as [{A: 0, B: 1}]");

    for (size_t i = 0; ok && i < node->count; i++)
        ok = check_matrix(reading, key, node->items[i]);
    return ok;
}

static bool check_defaults(const Reading *reading, const KeyInfo *key, const YamlNode *node)
{
    return check_keys(reading, node, PLACE_DEFAULTS);
}

static bool check_shaders(const Reading *reading, const KeyInfo *key, const YamlNode *node)
{
    bool ok = expect(reading, key, node, YAML_TREE_SEQUENCE, "a list; start each with '- source:'");

    for (size_t i = 0; ok && i < node->count; i++)
        ok = check_keys(reading, node->items[i], PLACE_SHADER) &&
             (manifest_count(manifest_get(node->items[i], KEY_SOURCE)) ||
              MANIFEST_FAIL(reading, node->items[i], "this shader has no 'source'"));
    return ok;
}

#define ARRAY_OF(item) "{'type':'array','items':" item "}"
#define MAPPING_OF(value) "{'type':'object','additionalProperties':" value "}"
#define ANY_OF(choices) "{'anyOf':[" choices "]}"
#define VALUE "{'type':['string','number','boolean','null']}"
#define VALUES ANY_OF(VALUE "," ARRAY_OF(VALUE))
#define REFERENCE(place) "{'$ref':'#/definitions/" place "'}"

static const Type type_text = {check_text, "@"};
static const Type type_version = {check_text, "{'enum':[1,'1']}"};
static const Type type_flag = {check_flag, "{'type':'boolean'}"};
static const Type type_pattern = {check_text, "{'type':['string','boolean']}"};
static const Type type_list = {check_list, ANY_OF("@," ARRAY_OF("@"))};
static const Type type_variants = {
    check_variants,
    ANY_OF("@," ARRAY_OF("@") "," MAPPING_OF(ANY_OF("{'type':'null'}," REFERENCE("variant"))))};
static const Type type_defines = {check_defines, ANY_OF("@," ARRAY_OF("@") "," MAPPING_OF(VALUE))};
static const Type type_options = {check_options, MAPPING_OF(VALUES)};
static const Type type_matrix = {check_matrix, MAPPING_OF(VALUES)};
static const Type type_rules = {check_rules, ARRAY_OF(MAPPING_OF(VALUES))};
static const Type type_defaults = {check_defaults, REFERENCE("defaults")};
static const Type type_shaders = {check_shaders, ARRAY_OF(REFERENCE("shader"))};

/* Help text goes into the schema as it stands, so it holds no quote and no backslash. */
static const KeyInfo keys[KEY_COUNT] = {
    [KEY_VERSION] = {"version", PLACE_TOP, &type_version, "The version of this format", versions},
    [KEY_OUTPUT_DIR] = {"output-dir", PLACE_TOP, &type_text, "Where outputs go; out by default"},
    [KEY_DEFAULTS] = {"defaults", PLACE_TOP, &type_defaults, "Settings for every shader"},
    [KEY_SHADERS] = {"shaders", PLACE_TOP, &type_shaders, "What to compile"},
    [KEY_SOURCE] = {"source", PLACE_SHADER, &type_list, "Files or globs"},
    [KEY_IGNORE] = {"ignore", PLACE_DEFAULTS, &type_list,
                    "Files, directories or globs to leave out"},
    [KEY_ENTRY] = {"entry", PLACE_DEFAULTS, &type_variants,
                   "Entry points, each of which may have settings of its own"},
    [KEY_TARGET] = {"target", PLACE_DEFAULTS, &type_variants,
                    "Formats to produce, each of which may have settings of its own", targets},
    [KEY_LANGUAGE] = {"language", PLACE_VARIANT, &type_text,
                      "The format of the source, where its name does not tell", languages},
    [KEY_TOOLCHAIN] = {"toolchain", PLACE_VARIANT, &type_text, "A compiler that the config names"},
    [KEY_STAGE] = {"stage", PLACE_VARIANT, &type_text, "The stage, such as vertex or fragment"},
    [KEY_PROFILE] = {"profile", PLACE_VARIANT, &type_text, "The HLSL profile, such as ps_6_0"},
    [KEY_TARGET_ENV] = {"target-env", PLACE_VARIANT, &type_text,
                        "The environment, such as vulkan1.2"},
    [KEY_OPTIMIZE] = {"optimize", PLACE_VARIANT, &type_text, "What to optimize for", levels},
    [KEY_DEBUG] = {"debug", PLACE_VARIANT, &type_flag, "Whether to keep debug information"},
    [KEY_DXC_ARGUMENTS] = {"dxc-arguments", PLACE_VARIANT, &type_list,
                           "More arguments for DXC, one word an item"},
    [KEY_OPTIONS] = {"options", PLACE_VARIANT, &type_options,
                     "Any option that shaderc-cli passes lists"},
    [KEY_INCLUDE_DIRS] = {"include-dirs", PLACE_VARIANT, &type_list, "Where includes are sought"},
    [KEY_DEFINES] = {"defines", PLACE_VARIANT, &type_defines, "Macros for every permutation"},
    [KEY_MATRIX] = {"matrix", PLACE_VARIANT, &type_matrix,
                    "Macros and their values, of which every combination is built"},
    [KEY_EXCLUDE] = {"exclude", PLACE_VARIANT, &type_rules, "Combinations to leave out"},
    [KEY_OUTPUT] = {"output", PLACE_VARIANT, &type_pattern, "A file for each permutation"},
    [KEY_HEADER] = {"header", PLACE_VARIANT, &type_pattern, "A C header for each permutation"},
    [KEY_ARCHIVE] = {"archive", PLACE_VARIANT, &type_pattern, "One file for all permutations"},
    [KEY_REFLECTION] = {"reflection", PLACE_VARIANT, &type_pattern,
                        "Reflection as JSON, for each permutation"},
    [KEY_PDB] = {"pdb", PLACE_VARIANT, &type_text, "A directory for the debug files of DXIL"},
    [KEY_SYMBOL] = {"symbol", PLACE_VARIANT, &type_text, "The name of the array in a header"},
};

static bool belongs(const KeyInfo *key, Place place)
{
    return place == PLACE_TOP ? key->place == PLACE_TOP : key->place <= place;
}

static bool check_key(const Reading *reading, const YamlNode *value, Place place)
{
    Nearest nearest = {.wanted = value->key->text};

    for (const KeyInfo *key = keys; key < keys + KEY_COUNT; key++) {
        if (belongs(key, place))
            nearest_offer(&nearest, key->name);
        if (strcmp(key->name, nearest.wanted) != 0)
            continue;
        if (!belongs(key, place))
            return MANIFEST_FAIL(
                reading, value->key, "'%s' belongs %s, not %s", key->name,
                places[key->place == PLACE_TOP ? PLACE_TOP : PLACE_SHADER].description,
                places[place].description);
        return manifest_is_null(value) || key->type->check(reading, key, value);
    }
    return MANIFEST_FAIL(reading, value->key, "unknown key '%s'; did you mean '%s'?",
                         nearest.wanted, nearest.best);
}

static bool check_keys(const Reading *reading, const YamlNode *mapping, Place place)
{
    static const char *const examples[] = {[PLACE_VARIANT] = "profile: ps_6_0",
                                           [PLACE_DEFAULTS] = "target: spirv",
                                           [PLACE_SHADER] = "source: blur.frag",
                                           [PLACE_TOP] = "shaders:"};

    if (mapping->kind != YAML_TREE_MAPPING)
        return MANIFEST_FAIL(reading, mapping, "expected keys such as '%s' %s", examples[place],
                             places[place].description);
    for (size_t i = 0; i < mapping->count; i++)
        if (!check_key(reading, mapping->items[i], place))
            return false;
    return true;
}

const YamlNode *manifest_get(const YamlNode *mapping, Key key)
{
    for (size_t i = 0; mapping && i < mapping->count; i++)
        if (strcmp(mapping->items[i]->key->text, keys[key].name) == 0)
            return manifest_is_null(mapping->items[i]) ? NULL : mapping->items[i];
    return NULL;
}

bool manifest_check(const Reading *reading, const YamlNode *root)
{
    const YamlNode *version = root->kind == YAML_TREE_MAPPING ? manifest_get(root, KEY_VERSION) : 0;

    /* A later version may have keys that this one does not know. */
    return (!version || check_key(reading, version, PLACE_TOP)) &&
           check_keys(reading, root, PLACE_TOP) &&
           (manifest_get(root, KEY_SHADERS) ||
            MANIFEST_FAIL(reading, root, "the manifest has no 'shaders'"));
}

static void append_value_schema(Buffer *schema, const KeyInfo *key)
{
    buffer_append_string(schema, key->choices ? "{\"enum\":[" : "{\"type\":[\"string\",\"number\"");
    for (size_t i = 0; key->choices && key->choices[i]; i++)
        buffer_printf(schema, "%s\"%s\"", i ? "," : "", key->choices[i]);
    buffer_append_string(schema, "]}");
}

static void append_place_schema(Buffer *schema, Place place)
{
    const char *separator = "";

    buffer_append_string(schema, "\"type\":\"object\",\"additionalProperties\":false,");
    if (place >= PLACE_SHADER)
        buffer_printf(schema, "\"required\":[\"%s\"],",
                      keys[place == PLACE_TOP ? KEY_SHADERS : KEY_SOURCE].name);
    buffer_append_string(schema, "\"properties\":{");
    for (const KeyInfo *key = keys; key < keys + KEY_COUNT; key++) {
        if (!belongs(key, place))
            continue;
        buffer_printf(schema, "%s\n \"%s\":{\"description\":\"%s\",\"anyOf\":[", separator,
                      key->name, key->help);
        for (const char *each = key->type->schema; *each; each++) {
            if (*each == '@')
                append_value_schema(schema, key);
            else
                buffer_append(schema, *each == '\'' ? "\"" : each, 1);
        }
        buffer_append_string(schema, ",{\"type\":\"null\"}]}");
        separator = ",";
    }
    buffer_append_string(schema, "}");
}

void manifest_append_schema(Buffer *schema)
{
    buffer_append_string(schema, "{\"$schema\":\"http://json-schema.org/draft-07/schema#\",\n"
                                 "\"title\":\"shadercd manifest\",\n");
    append_place_schema(schema, PLACE_TOP);
    buffer_append_string(schema, ",\n\"definitions\":{");
    for (Place place = 0; place < PLACE_TOP; place++) {
        buffer_printf(schema, "%s\n\"%s\":{", place ? "," : "", places[place].name);
        append_place_schema(schema, place);
        buffer_append_string(schema, "}");
    }
    buffer_append_string(schema, "}}\n");
}
