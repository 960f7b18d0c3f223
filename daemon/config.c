#include "daemon/config.h"

#include <string.h>

#include "daemon/config_keys.h"
#include "daemon/ip_address.h"
#include "daemon/machine.h"
#include "support/file.h"
#include "support/locations.h"
#include "support/nearest.h"
#include "support/string_list.h"
#include "support/yaml_tree.h"

enum {
    MOST_ENTRIES = 1024
};

typedef struct {
    const char *path;
    Config *config;
    Buffer *error;
    const ConfigKey *keys;
    void *target; /* what the keys' offsets are into */
} Reader;

#define FAIL(reader, node, ...) yaml_tree_fail((reader)->error, (reader)->path, node, __VA_ARGS__)

static bool read_section(const Reader *reader, const char *prefix, const YamlNode *section);

static const char *shown(const YamlNode *node)
{
    /* It may hold a password. */
    if (node->text && strstr(node->text, "://"))
        return "a URL";
    return node->text ? node->text : node->kind == YAML_TREE_MAPPING ? "a mapping" : "a list";
}

static bool parse_number(const char *text, unsigned least, unsigned most, unsigned *number)
{
    char *end = NULL;
    long long value = text ? strtoll(text, &end, 10) : 0;

    if (!end || end == text || *end || value < least || value > most)
        return false;
    *number = (unsigned)value;
    return true;
}

static bool read_text(const Reader *reader, const ConfigKey *key, const YamlNode *node, char **text)
{
    if (!node->text || !node->text[0])
        return FAIL(reader, node, "'%s' takes %s", key->name,
                    key->kind == VALUE_TEXT ? "text" : "a path");
    string_replace(text, node->text);
    return true;
}

static bool read_address(const Reader *reader, const ConfigKey *key, const YamlNode *node,
                         char **text)
{
    if (!node->text || !is_ip_address(node->text))
        return FAIL(reader, node, "'%s' takes an IP address such as 127.0.0.1, not '%s'", key->name,
                    shown(node));
    return read_text(reader, key, node, text);
}

static bool read_path(const Reader *reader, const ConfigKey *key, const YamlNode *node, char **path)
{
    const char *home = environment_value(SYSTEM_IS_WINDOWS ? "USERPROFILE" : "HOME");

    if (!read_text(reader, key, node, path))
        return false;
    char *directory = path_directory(reader->path);
    free(*path);
    *path = home && string_starts_with(node->text, "~/") ? path_normalize(home, node->text + 2)
                                                         : path_normalize(directory, node->text);
    free(directory);
    return true;
}

static bool read_id(const Reader *reader, bool is_user, const YamlNode *node, IdList *ids)
{
    Account id;

    if (!node->text || !account_find(node->text, !is_user, &id))
        return FAIL(reader, node, "there is no %s '%s'", is_user ? "user" : "group", shown(node));
    ids->items = memory_extend(ids->items, ids->count, sizeof id);
    ids->items[ids->count++] = id;
    return true;
}

static bool read_ids(const Reader *reader, bool is_user, const YamlNode *node, IdList *ids)
{
    if (node->kind != YAML_TREE_SEQUENCE)
        return read_id(reader, is_user, node, ids);
    for (size_t i = 0; i < node->count; i++)
        if (!read_id(reader, is_user, node->items[i], ids))
            return false;
    return true;
}

static void set_defaults(const ConfigKey *keys, void *target)
{
    for (const ConfigKey *key = keys; key->name; key++) {
        void *field = (char *)target + key->offset;
        if (key->kind == VALUE_NUMBER)
            *(unsigned *)field = key->usual;
        if (key->kind == VALUE_SWITCH)
            *(bool *)field = key->usual;
    }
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
    return FAIL(reader, key, "unknown key '%s'; did you mean '%s'?", nearest->wanted,
                nearest->best);
}

static bool read_toolchain(const Reader *reader, const YamlNode *node)
{
    if (node->kind != YAML_TREE_MAPPING || !node->count)
        return FAIL(reader, node, "toolchain '%s' needs 'dxc: PATH' or 'shaderc: PATH'",
                    node->key->text);
    for (size_t i = 0; i < node->count; i++) {
        const YamlNode *item = node->items[i];
        Nearest nearest = {.wanted = item->key->text};
        const ConfigKey *key = toolchain_keys;
        for (; key->name && strcmp(key->name, nearest.wanted) != 0; key++)
            nearest_offer(&nearest, key->name);
        if (!key->name)
            return fail_unknown(reader, item->key, &nearest);
        if (!read_path(reader, key, item,
                       &add_toolchain(reader->config, key->name, node->key->text)->path))
            return false;
    }
    return true;
}

/* A container is given the directory of its tenant's socket, with all that lies below it. */
static bool is_within_reach(const TenantConfig *tenant, const char *path)
{
    size_t size = (size_t)(path_base_name(tenant->socket) - tenant->socket);

    return size ? strncmp(path, tenant->socket, size) == 0 : !path_root_size(path);
}

static bool read_tenant(const Reader *reader, const YamlNode *node)
{
    Config *config = reader->config;

    config->tenants = memory_extend(config->tenants, config->tenant_count, sizeof *config->tenants);
    TenantConfig *tenant = &config->tenants[config->tenant_count++];
    *tenant = (TenantConfig){.name = string_copy(node->key->text)};
    set_defaults(tenant_keys, tenant);
    if (!read_section(&(Reader){reader->path, config, reader->error, tenant_keys, tenant}, "",
                      node))
        return false;
    if (!tenant->socket || !(tenant->users.count + tenant->groups.count))
        return FAIL(reader, node->key, "tenant '%s' needs a 'socket', and 'users' or 'groups'",
                    tenant->name);
    for (const TenantConfig *other = config->tenants; other < tenant; other++)
        if (is_within_reach(other, tenant->socket) || is_within_reach(tenant, other->socket))
            return FAIL(reader, node->key,
                        "tenants '%s' and '%s' need a directory each for their sockets",
                        other->name, tenant->name);
    return true;
}

static bool read_redis_group(const Reader *reader, const YamlNode *node)
{
    RedisConfig *redis = &reader->config->redis;

    redis->groups = memory_extend(redis->groups, redis->group_count, sizeof *redis->groups);
    RedisGroupConfig *group = &redis->groups[redis->group_count++];
    *group = (RedisGroupConfig){.trust_group = string_copy(node->key->text)};
    return read_section(
               &(Reader){reader->path, reader->config, reader->error, redis_group_keys, group}, "",
               node) &&
           (group->key_file ||
            FAIL(reader, node->key, "trust group '%s' needs a 'key_file'", group->trust_group));
}

static bool read_entries(const Reader *reader, const ConfigKey *key, const YamlNode *node)
{
    typeof(read_tenant) *read_entry = key->kind == VALUE_TENANTS        ? read_tenant
                                      : key->kind == VALUE_REDIS_GROUPS ? read_redis_group
                                                                        : read_toolchain;

    if ((node->kind != YAML_TREE_MAPPING && shown(node)[0]) || node->count > MOST_ENTRIES)
        return FAIL(reader, node, "'%s' takes up to %d entries of 'NAME: {...}'", key->name,
                    MOST_ENTRIES);
    for (size_t i = 0; i < node->count; i++)
        if (!read_entry(reader, node->items[i]))
            return false;
    return true;
}

static bool read_value(const Reader *reader, const ConfigKey *key, const YamlNode *node)
{
    void *field = (char *)reader->target + key->offset;

    switch (key->kind) {
    case VALUE_NUMBER:
        return parse_number(node->text, key->least, key->most, field) ||
               FAIL(reader, node, "'%s' takes a whole number from %u to %u, not '%s'", key->name,
                    key->least, key->most, shown(node));
    case VALUE_SWITCH:
        return yaml_tree_boolean(node, field) ||
               FAIL(reader, node, "'%s' takes true or false, not '%s'", key->name, shown(node));
    case VALUE_TEXT:
        return read_text(reader, key, node, field);
    case VALUE_ADDRESS:
        return read_address(reader, key, node, field);
    case VALUE_PATH:
        return read_path(reader, key, node, field);
    case VALUE_USERS:
    case VALUE_GROUPS:
        return read_ids(reader, key->kind == VALUE_USERS, node, field);
    case VALUE_COMPILER:
        return read_path(reader, key, node, &reader->config->toolchains[key->usual].path);
    default:
        return read_entries(reader, key, node);
    }
}

static bool read_item(const Reader *reader, const char *name, const YamlNode *item)
{
    Nearest nearest = {.wanted = name};
    char *prefix = string_format("%s.", name);
    StringList sections = {};
    const ConfigKey *found = NULL;

    for (const ConfigKey *key = reader->keys; key->name; key++) {
        if (strchr(key->name, '.')) {
            string_list_adopt(&sections,
                              bytes_to_string((Bytes){key->name, strcspn(key->name, ".")}));
            if (item->kind == YAML_TREE_MAPPING)
                nearest_offer(&nearest, sections.items[sections.count - 1]);
        }
        nearest_offer(&nearest, key->name);
        if (strcmp(key->name, name) == 0)
            found = key;
    }

    bool ok;
    if (found)
        ok = read_value(reader, found, item);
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
    bool ok = section->kind == YAML_TREE_MAPPING || !shown(section)[0] ||
              FAIL(reader, section, "expected lines of 'key: value', not '%s'", shown(section));

    for (size_t i = 0; ok && i < section->count; i++) {
        char *name = string_format("%s%s", prefix, section->items[i]->key->text);
        ok = read_item(reader, name, section->items[i]);
        free(name);
    }
    return ok;
}

static bool check_admin_socket(const Reader *reader, const YamlNode *root)
{
    const Config *config = reader->config;

    for (size_t i = 0; config->admin_socket && i < config->tenant_count; i++)
        if (is_within_reach(&config->tenants[i], config->admin_socket))
            return FAIL(reader, root, "'admin_socket' lies in the directory of tenant '%s'",
                        config->tenants[i].name);
    return true;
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
    *config =
        (Config){.cache_directory = cache_directory(), .metrics_address = string_copy("127.0.0.1")};
    set_defaults(config_keys, config);
    config->workers = machine_usable_cores();
    config->memory_mib = machine_memory_mib() / 4 * 3;
    add_toolchain(config, toolchain_keys[DEFAULT_SHADERC].name, NULL);
    add_toolchain(config, toolchain_keys[DEFAULT_DXC].name, NULL);

    YamlNode *root = path ? yaml_tree_load(path, error) : NULL;
    const Reader reader = {path, config, error, config_keys, config};
    bool ok =
        !path || (root && read_section(&reader, "", root) && check_admin_socket(&reader, root));
    yaml_tree_free(root);

    override_path(&config->cache_directory, "SHADERCD_CACHE_DIR");
    override_path(&config->toolchains[DEFAULT_SHADERC].path, "SHADERCD_SHADERC");
    override_path(&config->toolchains[DEFAULT_DXC].path, "SHADERCD_DXC");
    return ok;
}

static void free_redis_group(RedisGroupConfig *group)
{
    free(group->trust_group);
    free(group->name);
    free(group->key_file);
}

static void free_redis(RedisConfig *redis)
{
    for (size_t i = 0; i < redis->group_count; i++)
        free_redis_group(&redis->groups[i]);
    free_redis_group(&redis->own);
    free(redis->groups);
    free(redis->url);
    free(redis->password_file);
    free(redis->ca_file);
}

void config_free(Config *config)
{
    free_redis(&config->redis);
    for (size_t i = 0; i < config->toolchain_count; i++) {
        free(config->toolchains[i].name);
        free(config->toolchains[i].path);
    }
    for (size_t i = 0; i < config->tenant_count; i++) {
        const TenantConfig *tenant = &config->tenants[i];
        free(tenant->name);
        free(tenant->socket);
        free(tenant->users.items);
        free(tenant->groups.items);
        free(tenant->trust_group);
    }
    free(config->toolchains);
    free(config->tenants);
    free(config->cache_directory);
    free(config->admin_socket);
    free(config->metrics_address);
    *config = (Config){};
}
