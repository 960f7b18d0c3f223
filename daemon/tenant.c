#include "daemon/tenant.h"

enum {
    MOST_TENANTS_KEPT = 4096
};

static void tenant_free(void *value)
{
    Tenant *tenant = value;

    share_leave(&tenant->share);
    free(tenant->name);
    free(tenant);
}

static bool free_if_unused(void *value, void *context)
{
    bool is_unused = ((Tenant *)value)->references == 0;

    if (is_unused)
        tenant_free(value);
    return is_unused;
}

static char *name_of(const TenantConfig *config, const Account *user)
{
    return config ? string_format("%s/%s", config->name, user->id) : string_copy("owner");
}

Tenant *tenant_retain(Table *tenants, const TenantConfig *config, const Account *user,
                      const Quota *quota, Scheduler *scheduler)
{
    char *name = name_of(config, user);
    Tenant *tenant = table_get(tenants, bytes_of_string(name));

    if (tenant) {
        free(name);
    } else {
        if (tenants->count >= MOST_TENANTS_KEPT)
            table_sweep(tenants, free_if_unused, NULL);
        tenant = memory_zeroed(1, sizeof *tenant);
        tenant->name = name;
        tenant->share.scheduler = scheduler;
        table_put(tenants, bytes_of_string(name), tenant);
    }
    tenant->quota = *quota;
    tenant->share.most_running = quota->workers;
    tenant->references++;
    return tenant;
}

void tenant_release(Tenant *tenant)
{
    tenant->references--;
}

char *trust_group_named(const char *name)
{
    return name ? string_format("group %s", name) : string_copy("");
}

char *tenant_trust_group(const TenantConfig *config, const Account *user)
{
    return config && !config->trust_group ? string_format("tenant %s/%s", config->name, user->id)
                                          : trust_group_named(config ? config->trust_group : NULL);
}

void tenants_free(Table *tenants)
{
    table_free(tenants, tenant_free);
}
