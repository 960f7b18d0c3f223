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
} ValueKind;

typedef struct {
    const char *name; /* with a dot after its section */
    ValueKind kind;
    size_t offset;
    unsigned usual, least, most;
    const char *help;
} ConfigKey;

/* Each ends with a NULL name. Their offsets are into a Config, a TenantConfig, and nothing. */
extern const ConfigKey config_keys[], tenant_keys[], toolchain_keys[];
