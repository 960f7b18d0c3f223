#include "daemon/config_keys.h"

#include <cjson/cJSON.h>
#include <string.h>

#define FIELD(name) offsetof(Config, name)
#define TENANT(name) offsetof(TenantConfig, name)
#define GROUP(name) offsetof(RedisGroupConfig, name)

#define KEY_FILE_HELP "the group's secret key, or its public key to read only"
#define READ_ONLY_HELP "write nothing, even with the secret key"
#define SEND_SOURCE_HELP "let jobs and their files go to the farm"

const ConfigKey config_keys[] = {
    {"workers", VALUE_NUMBER, FIELD(workers), 0, 1, 1024,
     "jobs that run at once (the cores that affinity and cgroup allow)"},
    {"templates", VALUE_NUMBER, FIELD(templates), 16, 1, 256,
     "warm templates kept, one per dialect"},
    {"idle_seconds", VALUE_NUMBER, FIELD(idle_seconds), 600, 1, 31536000,
     "a daemon that a client started exits after this long without one"},
    {"sandbox", VALUE_SWITCH, FIELD(sandbox), true, 0, 0, "confine jobs with seccomp and Landlock"},
    {"limits.job_seconds", VALUE_NUMBER, FIELD(job_seconds), 600, 1, 86400, "time for one job"},
    {"limits.job_memory_mib", VALUE_NUMBER, FIELD(job_memory_mib), 4096, 16, 65536,
     "memory for one job"},
    {"limits.job_stack_mib", VALUE_NUMBER, FIELD(job_stack_mib), 8, 1, 120, "stack for one job"},
    {"limits.memory_mib", VALUE_NUMBER, FIELD(memory_mib), 0, 16, 1u << 24,
     "memory for all running jobs (3/4 of what the machine or cgroup has)"},
    {"limits.connections", VALUE_NUMBER, FIELD(total.connections), 8192, 1, 1u << 20,
     "connections in all; more must wait"},
    {"limits.jobs", VALUE_NUMBER, FIELD(total.jobs), 65536, 1, 1u << 24,
     "unfinished jobs in all; more must wait"},
    {"limits.buffer_mib", VALUE_NUMBER, FIELD(total.buffer_mib), 2048, 1, 1u << 20,
     "requests, files and unread results held in all; more must wait"},
    {"limits.client_seconds", VALUE_NUMBER, FIELD(client_seconds), 300, 1, 86400,
     "a client that neither reads nor answers for this long is dropped"},
    {"cache.enabled", VALUE_SWITCH, FIELD(cache_enabled), true, 0, 0, "reuse results"},
    {"cache.directory", VALUE_PATH, FIELD(cache_directory), 0, 0, 0,
     "where results are kept (~/.cache/shadercd)"},
    {"cache.size_mib", VALUE_NUMBER, FIELD(cache_size_mib), 5120, 1, 1u << 24,
     "the least recently used results go beyond this"},
    {"shaderc", VALUE_COMPILER, 0, DEFAULT_SHADERC, 0, 0,
     "the default libshaderc_shared (the Vulkan SDK's, else the one built in)"},
    {"dxc", VALUE_COMPILER, 0, DEFAULT_DXC, 0, 0,
     "the default libdxcompiler (the usual install places)"},
    {"toolchains", VALUE_TOOLCHAINS, 0, 0, 0, 0, "more compilers, by name"},
    {"admin_socket", VALUE_PATH, FIELD(admin_socket), 0, 0, 0,
     "the daemon's own socket, unless --socket or SHADERCD_SOCKET names one"},
    {"tenants", VALUE_TENANTS, 0, 0, 0, 0, "sockets for other users, by name"},
    {"metrics.port", VALUE_NUMBER, FIELD(metrics_port), 0, 1, 65535,
     "serve Prometheus metrics on this port (off)"},
    {"metrics.address", VALUE_ADDRESS, FIELD(metrics_address), 0, 0, 0,
     "the IP address for them (127.0.0.1)"},
    {"redis.url", VALUE_TEXT, FIELD(redis.url), 0, 0, 0,
     "the server for a shared cache and a farm, unless SHADERCD_REDIS names one (off)"},
    {"redis.password_file", VALUE_PATH, FIELD(redis.password_file), 0, 0, 0,
     "holds the password, if the URL does not"},
    {"redis.ca_file", VALUE_PATH, FIELD(redis.ca_file), 0, 0, 0,
     "the authorities that rediss:// trusts (the system's)"},
    {"redis.group", VALUE_TEXT, FIELD(redis.own.name), 0, 0, 0,
     "the group on the server, for the daemon's own socket (default)"},
    {"redis.key_file", VALUE_PATH, FIELD(redis.own.key_file), 0, 0, 0, KEY_FILE_HELP},
    {"redis.read_only", VALUE_SWITCH, FIELD(redis.own.read_only), false, 0, 0, READ_ONLY_HELP},
    {"redis.send_source", VALUE_SWITCH, FIELD(redis.own.send_source), false, 0, 0,
     SEND_SOURCE_HELP},
    {"redis.trust_groups", VALUE_REDIS_GROUPS, FIELD(redis), 0, 0, 0,
     "tenants' trust groups that use the server, by name"},
    {"redis.expire_hours", VALUE_NUMBER, FIELD(redis.expire_hours), 336, 1, 87600,
     "how long the server keeps a result"},
    {"redis.wait_ms", VALUE_NUMBER, FIELD(redis.wait_ms), 500, 1, 600000,
     "a job that has waited this long for the shared cache may be compiled"},
    {"redis.timeout_ms", VALUE_NUMBER, FIELD(redis.timeout_ms), 5000, 10, 600000,
     "a server that is silent for this long counts as down"},
    {"redis.send_after_ms", VALUE_NUMBER, FIELD(redis.send_after_ms), 20, 0, 600000,
     "jobs go to the farm once the oldest has been queued this long"},
    {"redis.lease_ms", VALUE_NUMBER, FIELD(redis.lease_ms), 5000, 100, 600000,
     "--farm reclaims the jobs of a daemon that is silent for this long"},
    {},
};

const ConfigKey toolchain_keys[] = {
    [DEFAULT_SHADERC] = {"shaderc", VALUE_PATH, 0, 0, 0, 0,
                         "a libshaderc_shared, or its directory"},
    [DEFAULT_DXC] = {"dxc", VALUE_PATH, 0, 0, 0, 0, "a libdxcompiler, or its directory"},
    {},
};

const ConfigKey tenant_keys[] = {
    {"socket", VALUE_PATH, TENANT(socket), 0, 0, 0, "where to listen, in a directory of its own"},
    {"users", VALUE_USERS, TENANT(users), 0, 0, 0, "users who are admitted, by name or number"},
    {"groups", VALUE_GROUPS, TENANT(groups), 0, 0, 0, "groups whose members are admitted"},
    {"trust_group", VALUE_TEXT, TENANT(trust_group), 0, 0, 0,
     "tenants with the same name here share results (none do)"},
    {"quota.workers", VALUE_NUMBER, TENANT(quota.workers), 0, 1, 1024,
     "a tenant's jobs that run at once (all workers)"},
    {"quota.connections", VALUE_NUMBER, TENANT(quota.connections), 2048, 1, 1u << 20,
     "a tenant's connections"},
    {"quota.jobs", VALUE_NUMBER, TENANT(quota.jobs), 16384, 1, 1u << 24,
     "a tenant's unfinished jobs"},
    {"quota.buffer_mib", VALUE_NUMBER, TENANT(quota.buffer_mib), 512, 1, 1u << 20,
     "a tenant's requests, files and unread results"},
    {},
};

const ConfigKey redis_group_keys[] = {
    {"group", VALUE_TEXT, GROUP(name), 0, 0, 0, "their group on the server (NAME)"},
    {"key_file", VALUE_PATH, GROUP(key_file), 0, 0, 0, KEY_FILE_HELP},
    {"read_only", VALUE_SWITCH, GROUP(read_only), false, 0, 0, READ_ONLY_HELP},
    {"send_source", VALUE_SWITCH, GROUP(send_source), false, 0, 0, SEND_SOURCE_HELP},
    {},
};

bool config_same_text(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) == 0 : left == right;
}

static bool same_redis_groups(const RedisConfig *old, const RedisConfig *new);

static bool same_value(const ConfigKey *key, const void *old, const void *new)
{
    const void *left = (const char *)old + key->offset, *right = (const char *)new + key->offset;

    switch (key->kind) {
    case VALUE_NUMBER:
        return *(const unsigned *)left == *(const unsigned *)right;
    case VALUE_SWITCH:
        return *(const bool *)left == *(const bool *)right;
    case VALUE_REDIS_GROUPS:
        return same_redis_groups(left, right);
    default:
        return config_same_text(*(char *const *)left, *(char *const *)right);
    }
}

static bool same_redis_groups(const RedisConfig *old, const RedisConfig *new)
{
    bool same = old->group_count == new->group_count;

    for (size_t i = 0; same && i < old->group_count; i++) {
        same = config_same_text(old->groups[i].trust_group, new->groups[i].trust_group);
        for (const ConfigKey *key = redis_group_keys; key->name; key++)
            same &= same_value(key, &old->groups[i], &new->groups[i]);
    }
    return same;
}

const char *config_fixed_change(const Config *old, const Config *new)
{
    static const char *const fixed[] = {"cache.enabled", "cache.directory", "admin_socket",
                                        "metrics.", "redis."};

    for (const ConfigKey *key = config_keys; key->name; key++)
        for (size_t i = 0; i < COUNT_OF(fixed); i++)
            if (string_starts_with(key->name, fixed[i]) && !same_value(key, old, new))
                return key->name;
    return NULL;
}

static const ConfigKey *entry_keys(const ConfigKey *key)
{
    return key->kind == VALUE_TENANTS        ? tenant_keys
           : key->kind == VALUE_REDIS_GROUPS ? redis_group_keys
           : key->kind == VALUE_TOOLCHAINS   ? toolchain_keys
                                             : NULL;
}

static void describe_keys(const ConfigKey *keys, const char *parent, Buffer *text)
{
    for (const ConfigKey *key = keys; key->name; key++) {
        char *name = string_format("%s%s%s", parent, parent[0] ? ".NAME." : "", key->name);
        buffer_printf(text, "  %-35s %s", name, key->help);
        if (key->kind == VALUE_NUMBER && key->usual)
            buffer_printf(text, " (%u)", key->usual);
        if (key->kind == VALUE_SWITCH)
            buffer_printf(text, " (%s)", key->usual ? "true" : "false");
        buffer_append_string(text, "\n");
        if (entry_keys(key))
            describe_keys(entry_keys(key), name, text);
        free(name);
    }
}

void config_describe(Buffer *text)
{
    describe_keys(config_keys, "", text);
}

/* Returns the object's properties. */
static cJSON *make_closed_object(cJSON *schema)
{
    cJSON_AddStringToObject(schema, "type", "object");
    cJSON_AddFalseToObject(schema, "additionalProperties");
    return cJSON_AddObjectToObject(schema, "properties");
}

static void add_keys(const ConfigKey *keys, cJSON *schema);

static void add_value(const ConfigKey *key, cJSON *schema)
{
    static const char *const id_types[] = {"array", "string", "integer"};

    cJSON_AddStringToObject(schema, "description", key->help);
    if (key->kind == VALUE_USERS || key->kind == VALUE_GROUPS) {
        cJSON_AddItemToObject(schema, "type",
                              cJSON_CreateStringArray(id_types, COUNT_OF(id_types)));
    } else if (entry_keys(key)) {
        cJSON_AddStringToObject(schema, "type", "object");
        add_keys(entry_keys(key), cJSON_AddObjectToObject(schema, "additionalProperties"));
    } else if (key->kind == VALUE_NUMBER) {
        cJSON_AddStringToObject(schema, "type", "integer");
        cJSON_AddNumberToObject(schema, "minimum", key->least);
        cJSON_AddNumberToObject(schema, "maximum", key->most);
    } else {
        cJSON_AddStringToObject(schema, "type", key->kind == VALUE_SWITCH ? "boolean" : "string");
    }
}

static void add_keys(const ConfigKey *keys, cJSON *schema)
{
    cJSON *properties = make_closed_object(schema), *section = NULL;

    for (const ConfigKey *key = keys; key->name; key++) {
        const char *dot = strchr(key->name, '.');
        char *name = bytes_to_string((Bytes){key->name, strcspn(key->name, ".")});
        if (dot && !cJSON_GetObjectItemCaseSensitive(properties, name))
            section = make_closed_object(cJSON_AddObjectToObject(properties, name));
        add_value(key, dot ? cJSON_AddObjectToObject(section, dot + 1)
                           : cJSON_AddObjectToObject(properties, name));
        free(name);
    }
}

void config_schema(Buffer *text)
{
    cJSON *schema = cJSON_CreateObject();

    cJSON_AddStringToObject(schema, "$schema", "http://json-schema.org/draft-07/schema#");
    cJSON_AddStringToObject(schema, "title", "shadercd config");
    add_keys(config_keys, schema);

    char *printed = cJSON_Print(schema);
    buffer_printf(text, "%s\n", printed);
    cJSON_free(printed);
    cJSON_Delete(schema);
}
