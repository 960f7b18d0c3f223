/* The config's `redis` section, as the file has it. remote_load adds the environment. */
#pragma once

#include <stddef.h>

typedef struct {
    char *trust_group; /* the tenants' that it is for; NULL for the daemon's own socket */
    char *name;        /* on the server; NULL for the usual one */
    char *key_file;
    bool read_only, send_source;
} RedisGroupConfig;

typedef struct {
    char *url, *password_file, *ca_file;
    RedisGroupConfig own;
    RedisGroupConfig *groups;
    size_t group_count;
    unsigned expire_hours, wait_ms, timeout_ms, send_after_ms, lease_ms;
} RedisConfig;
