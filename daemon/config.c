#include "daemon/config.h"

#include <string.h>

#include "daemon/machine.h"
#include "support/file.h"
#include "support/locations.h"
#include "support/nearest.h"
#include "support/string_list.h"
#include "support/yaml_tree.h"

typedef struct {
    const char *path;
    Config *config;
    Buffer *error;
} Reader;

typedef struct Key Key;

struct Key {
    const char *name; /* with a dot after its section */
    bool (*read)(const Reader *reader, const Key *key, const YamlNode *node, void *field);
    size_t offset;
    unsigned usual, least, most;
    const char *help;
};

static const char *const toolchain_kinds[] = {[DEFAULT_SHADERC] = "shaderc", [DEFAULT_DXC] = "dxc"};

static const char *shown(const YamlNode *node)
{
    return node->text ? node->text : node->kind == YAML_TREE_MAPPING ? "a mapping" : "a list";
}

static bool read_number(const Reader *reader, const Key *key, const YamlNode *node, void *field)
{
    char *end = NULL;
    long long value = node->text ? strtoll(node->text, &end, 10) : 0;

    if (!end || end == node->text || *end || value < key->least || value > key->most)
        return yaml_tree_fail(reader->error, reader->path, node,
                              "'%s' takes a whole number from %u to %u, not '%s'", key->name,
                              key->least, key->most, shown(node));
    *(unsigned *)field = (unsigned)value;
    return true;
}

static bool read_switch(const Reader *reader, const Key *key, const YamlNode *node, void *field)
{
    return yaml_tree_boolean(node, field) ||
           yaml_tree_fail(reader->error, reader->path, node, "'%s' takes true or false, not '%s'",
                          key->name, shown(node));
}

static bool read_path(const Reader *reader, const Key *key, const YamlNode *node, void *field)
{
    const char *home = environment_value("HOME");
    char **path = field;

    if (!node->text || !node->text[0])
        return yaml_tree_fail(reader->error, reader->path, node, "'%s' takes a path", key->name);
    char *directory = path_directory(reader->path);
    free(*path);
    *path = home && string_starts_with(node->text, "~/") ? path_normalize(home, node->text + 2)
                                                         : path_normalize(directory, node->text);
    free(directory);
    return true;
}

static ToolchainConfig *add_toolchain(Config *config, const char *kind, const char *name)
{
    config->toolchains =
        memory_extend(config->toolchains, config->toolchain_count, sizeof *config->toolchains);
    config->toolchains[config->toolchain_count] = (ToolchainConfig){kind, string_copy(name), NULL};
    return &config->toolchains[config->toolchain_count++];
}

static bool fail_unknown(const Reader *reader, const YamlNode *key, const Nearest *nearest)
{
    return yaml_tree_fail(reader->error, reader->path, key, "unknown key '%s'; did you mean '%s'?",
                          nearest->wanted, nearest->best);
}

static bool read_named_toolchain(const Reader *reader, const Key *key, const YamlNode *node)
{
    if (node->kind != YAML_TREE_MAPPING || !node->count)
        return yaml_tree_fail(reader->error, reader->path, node,
                              "toolchain '%s' needs 'dxc: PATH' or 'shaderc: PATH'",
                              node->key->text);
    for (size_t i = 0; i < node->count; i++) {
        const YamlNode *item = node->items[i];
        Nearest kind = {.wanted = item->key->text};
        for (size_t k = 0; k < COUNT_OF(toolchain_kinds); k++)
            nearest_offer(&kind, toolchain_kinds[k]);
        if (strcmp(kind.best, kind.wanted) != 0)
            return fail_unknown(reader, item->key, &kind);
        if (!read_path(reader, key, item,
                       &add_toolchain(reader->config, kind.best, node->key->text)->path))
            return false;
    }
    return true;
}

static bool read_toolchains(const Reader *reader, const Key *key, const YamlNode *node, void *field)
{
    (void)field;
    if (node->kind != YAML_TREE_MAPPING && strcmp(shown(node), "") != 0)
        return yaml_tree_fail(reader->error, reader->path, node,
                              "'%s' takes a mapping from names to compilers", key->name);
    for (size_t i = 0; i < node->count; i++)
        if (!read_named_toolchain(reader, key, node->items[i]))
            return false;
    return true;
}

static bool read_default_toolchain(const Reader *reader, const Key *key, const YamlNode *node,
                                   void *field)
{
    (void)field;
    return read_path(reader, key, node, &reader->config->toolchains[key->usual].path);
}

#define FIELD(name) offsetof(Config, name)

static const Key keys[] = {
    {"workers", read_number, FIELD(workers), 0, 1, 1024,
     "jobs that run at once (the cores that affinity and cgroup allow)"},
    {"templates", read_number, FIELD(templates), 16, 1, 256,
     "warm templates kept, one per dialect"},
    {"idle_seconds", read_number, FIELD(idle_seconds), 600, 1, 31536000,
     "a daemon that a client started exits after this long without one"},
    {"sandbox", read_switch, FIELD(sandbox), true, 0, 0, "confine jobs with seccomp and Landlock"},
    {"limits.job_seconds", read_number, FIELD(job_seconds), 600, 1, 86400, "time for one job"},
    {"limits.job_memory_mib", read_number, FIELD(job_memory_mib), 4096, 16, 65536,
     "memory for one job"},
    {"limits.job_stack_mib", read_number, FIELD(job_stack_mib), 8, 1, 120, "stack for one job"},
    {"cache.enabled", read_switch, FIELD(cache_enabled), true, 0, 0, "reuse results"},
    {"cache.directory", read_path, FIELD(cache_directory), 0, 0, 0,
     "where results are kept (~/.cache/shadercd)"},
    {"cache.size_mib", read_number, FIELD(cache_size_mib), 5120, 1, 1u << 24,
     "the least recently used results go beyond this"},
    {"shaderc", read_default_toolchain, 0, DEFAULT_SHADERC, 0, 0,
     "the default libshaderc_shared (the Vulkan SDK's, else the one built in)"},
    {"dxc", read_default_toolchain, 0, DEFAULT_DXC, 0, 0,
     "the default libdxcompiler (the usual install places)"},
    {"toolchains", read_toolchains, 0, 0, 0, 0,
     "more compilers by name, as NAME: {dxc: PATH} or NAME: {shaderc: PATH}"},
};

static bool read_section(const Reader *reader, const char *prefix, const YamlNode *section);

static bool read_item(const Reader *reader, const char *name, const YamlNode *item)
{
    Nearest nearest = {.wanted = name};
    char *prefix = string_format("%s.", name);
    StringList sections = {0};
    const Key *found = NULL;

    for (const Key *key = keys; key < keys + COUNT_OF(keys); key++) {
        nearest_offer(&nearest, key->name);
        if (strcmp(key->name, name) == 0)
            found = key;
        if (!strchr(key->name, '.'))
            continue;
        string_list_adopt(&sections, bytes_to_string((Bytes){key->name, strcspn(key->name, ".")}));
        if (item->kind == YAML_TREE_MAPPING)
            nearest_offer(&nearest, sections.items[sections.count - 1]);
    }

    bool ok;
    if (found)
        ok = found->read(reader, found, item, (char *)reader->config + found->offset);
    else if (string_list_has(&sections, name))
        ok = read_section(reader, prefix, item);
    else
        ok = fail_unknown(reader, item->key, &nearest);
    string_list_free(&sections);
    free(prefix);
    return ok;
}

static bool read_section(const Reader *reader, const char *prefix, const YamlNode *section)
{
    bool ok = section->kind == YAML_TREE_MAPPING || strcmp(shown(section), "") == 0 ||
              yaml_tree_fail(reader->error, reader->path, section,
                             "expected lines of 'key: value', not '%s'", shown(section));

    for (size_t i = 0; ok && i < section->count; i++) {
        char *name = string_format("%s%s", prefix, section->items[i]->key->text);
        ok = read_item(reader, name, section->items[i]);
        free(name);
    }
    return ok;
}

static void override_path(char **field, const char *variable)
{
    char *path = environment_path(variable);

    if (path) {
        free(*field);
        *field = path;
    }
}

bool config_load(const char *path, Config *config, Buffer *error)
{
    *config = (Config){.cache_directory = cache_directory()};
    for (const Key *key = keys; key < keys + COUNT_OF(keys); key++) {
        void *field = (char *)config + key->offset;
        if (key->read == read_number)
            *(unsigned *)field = key->usual;
        if (key->read == read_switch)
            *(bool *)field = key->usual;
    }
    config->workers = machine_usable_cores();
    for (size_t i = 0; i < COUNT_OF(toolchain_kinds); i++)
        add_toolchain(config, toolchain_kinds[i], NULL);

    YamlNode *root = path ? yaml_tree_load(path, error) : NULL;
    bool ok = !path || (root && read_section(&(Reader){path, config, error}, "", root));
    yaml_tree_free(root);

    override_path(&config->cache_directory, "SHADERCD_CACHE_DIR");
    override_path(&config->toolchains[DEFAULT_SHADERC].path, "SHADERCD_SHADERC");
    override_path(&config->toolchains[DEFAULT_DXC].path, "SHADERCD_DXC");
    return ok;
}

void config_free(Config *config)
{
    for (size_t i = 0; i < config->toolchain_count; i++) {
        free(config->toolchains[i].name);
        free(config->toolchains[i].path);
    }
    free(config->toolchains);
    free(config->cache_directory);
    *config = (Config){0};
}

void config_describe(Buffer *text)
{
    for (const Key *key = keys; key < keys + COUNT_OF(keys); key++) {
        buffer_printf(text, "  %-26s %s", key->name, key->help);
        if (key->read == read_number && key->usual)
            buffer_printf(text, " (%u)", key->usual);
        if (key->read == read_switch)
            buffer_printf(text, " (%s)", key->usual ? "true" : "false");
        buffer_append_string(text, "\n");
    }
}
