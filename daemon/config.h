/* The daemon's settings: a default for every key, and the YAML file that overrides them.
 * A Config owns its strings. */
#pragma once

#include "daemon/remote/config.h"
#include "support/account.h"
#include "support/bytes.h"

typedef struct {
    const char *kind; /* "shaderc" or "dxc" */
    char *name;       /* NULL for the default of its kind */
    char *path;       /* NULL to try the usual places */
} ToolchainConfig;

typedef struct {
    unsigned workers; /* 0 for all */
    unsigned connections, jobs, buffer_mib;
} Quota;

typedef struct {
    Account *items;
    size_t count;
} IdList;

/* A socket for tenants. Each user who is admitted on it is a tenant of their own. */
typedef struct {
    char *name;
    char *socket;
    IdList users, groups;
    char *trust_group; /* NULL for one to each tenant */
    Quota quota;
} TenantConfig;

typedef struct {
    unsigned workers;
    unsigned templates;
    unsigned idle_seconds;
    bool sandbox;
    unsigned job_seconds, job_memory_mib, job_stack_mib;
    unsigned memory_mib, client_seconds;
    Quota total;
    bool cache_enabled;
    char *cache_directory; /* NULL when the user has no place for one */
    unsigned cache_size_mib;
    ToolchainConfig *toolchains; /* the defaults come first */
    size_t toolchain_count;
    char *admin_socket;
    TenantConfig *tenants; /* with any, the daemon is in system mode */
    size_t tenant_count;
    unsigned metrics_port; /* 0 for off */
    char *metrics_address;
    RedisConfig redis;
} Config;

enum {
    DEFAULT_SHADERC,
    DEFAULT_DXC
};

/* `path` may be NULL for the defaults alone. The environment overrides the file. On failure,
 * appends the cause to `error`. Free the config either way. */
bool config_load(const char *path, Config *config, Buffer *error);
void config_free(Config *config);

/* Appends each key with its default and meaning. */
void config_describe(Buffer *text);

/* Appends a JSON Schema of the file. */
void config_schema(Buffer *text);
