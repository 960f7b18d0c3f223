/* The config's keys as tables, from which come its reader, its help text and its schema. */
#pragma once

#include "daemon/config.h"

typedef enum {
    VALUE_NUMBER,
    VALUE_SWITCH,
    VALUE_TEXT,
    VALUE_ADDRESS,
    VALUE_PATH,
    VALUE_USERS,
    VALUE_GROUPS,
    VALUE_COMPILER, /* a path for the default toolchain at index `usual` */
    VALUE_TOOLCHAINS,
    VALUE_TENANTS,
    VALUE_REDIS_GROUPS,
} ValueKind;

typedef struct {
    const char *name; /* with a dot after its section */
    ValueKind kind;
    size_t offset;
    unsigned usual, least, most;
    const char *help;
} ConfigKey;

/* Each ends with a NULL name. Their offsets are into a Config, a TenantConfig, a RedisGroupConfig,
 * and nothing. */
extern const ConfigKey config_keys[], tenant_keys[], redis_group_keys[], toolchain_keys[];

/* Either may be NULL. */
bool config_same_text(const char *left, const char *right);

/* The name of a key that differs and that a running daemon cannot follow, or NULL. */
const char *config_fixed_change(const Config *old, const Config *new);
