/* A tenant is one user on one socket. It has a share of the workers, a quota, and a trust group,
 * which decides whose results it can get. */
#pragma once

#include "daemon/config.h"
#include "daemon/scheduler.h"
#include "support/table.h"

typedef struct {
    size_t connections, jobs, bytes;
} Usage;

typedef struct {
    uint64_t compiled, reused, remote, failed;
    uint64_t remote_hits; /* of the reused */
} JobCounts;

typedef struct {
    char *name;
    size_t references;
    Quota quota;
    Usage usage;
    Share share;
    JobCounts counts;
} Tenant;

/* Finds or makes the tenant, and gives it this quota. `config` is NULL on the daemon's own socket.
 */
Tenant *tenant_retain(Table *tenants, const TenantConfig *config, const Account *user,
                      const Quota *quota, Scheduler *scheduler);
/* It stays, with its counts, until there are too many. */
void tenant_release(Tenant *tenant);

/* The caller frees it. No two tenants get the same unless the config says so. */
char *tenant_trust_group(const TenantConfig *config, const Account *user);

/* The same for the tenants with that `trust_group`, or for the daemon's own socket with NULL. */
char *trust_group_named(const char *name);

void tenants_free(Table *tenants);
