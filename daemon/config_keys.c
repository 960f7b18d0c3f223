#include "daemon/config_keys.h"

#include <cjson/cJSON.h>
#include <string.h>

#define FIELD(name) offsetof(Config, name)
#define TENANT(name) offsetof(TenantConfig, name)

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

static const ConfigKey *entry_keys(const ConfigKey *key)
{
    return key->kind == VALUE_TENANTS      ? tenant_keys
           : key->kind == VALUE_TOOLCHAINS ? toolchain_keys
                                           : NULL;
}

static void describe_keys(const ConfigKey *keys, const char *parent, Buffer *text)
{
    for (const ConfigKey *key = keys; key->name; key++) {
        char *name = string_format("%s%s%s", parent, parent[0] ? ".NAME." : "", key->name);
        buffer_printf(text, "  %-31s %s", name, key->help);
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
