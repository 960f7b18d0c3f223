#include "daemon/workers.h"

#include <stdio.h>
#include <string.h>

#include "daemon/commands.h"
#include "daemon/config_keys.h"
#include "daemon/endpoints.h"
#include "daemon/log.h"
#include "daemon/systemd.h"
#include "support/build_id.h"
#include "support/file.h"

enum {
    MOST_FAILED_STARTS = 6
};

static void on_failed(void *owner, Pool *pool, const char *cause);

static void discard_next_config(Daemon *daemon)
{
    if (daemon->next_config)
        config_free(daemon->next_config);
    free(daemon->next_config);
    daemon->next_config = NULL;
}

/* `problem` is NULL for success. */
static void end_reload(Daemon *daemon, const char *problem)
{
    discard_next_config(daemon);
    endpoints_follow_config(daemon);
    daemon->metrics.reloads += !problem;
    log_event(problem ? "error" : "info", problem ? "reload-failed" : "reloaded", "cause", problem,
              NULL);
    systemd_notify("READY=1");
    /* One who asked meanwhile may have edited the file after it was read. */
    if (!daemon->reload_is_due)
        commands_answer_reload(daemon, problem);
    workers_ensure(daemon);
}

static void adopt_next_config(Daemon *daemon)
{
    Config old = daemon->config;

    daemon->config = *daemon->next_config;
    *daemon->next_config = old;
    if (daemon->store)
        store_resize(daemon->store, (uint64_t)daemon->config.cache_size_mib << 20);
    connections_follow_config(daemon);
}

static const cJSON *toolchains_of(const cJSON *description)
{
    return cJSON_GetObjectItemCaseSensitive(description, "toolchains");
}

/* Why a compiler that the config names did not load, unless the daemon already lives with that. */
static const char *new_problem(const Daemon *daemon, const Pool *pool)
{
    const cJSON *toolchain, *old;

    cJSON_ArrayForEach (toolchain, toolchains_of(pool_description(pool))) {
        const char *problem = json_string(toolchain, "problem");
        bool is_new = problem && json_string(toolchain, "path");
        cJSON_ArrayForEach (old, toolchains_of(daemon->description))
            is_new &= !config_same_text(problem, json_string(old, "problem"));
        if (is_new)
            return problem;
    }
    return NULL;
}

/* The worker's own identity covers the code of its compilers, but not which of them a name stands
 * for. Paths are only compared with each other, so that another install has the same identity. */
static void add_names_to_identity(cJSON *description)
{
    const cJSON *toolchain, *earlier;
    Buffer identity = {};

    buffer_printf(&identity, "%s", json_string(description, "identity"));
    cJSON_ArrayForEach (toolchain, toolchains_of(description)) {
        const char *name = json_string(toolchain, "name"), *path = json_string(toolchain, "path");
        unsigned first_use = 0;
        if (!name)
            continue;
        cJSON_ArrayForEach (earlier, toolchains_of(description)) {
            if (config_same_text(json_string(earlier, "path"), path))
                break;
            first_use++;
        }
        buffer_printf(&identity, "\n%s %u %d %s", json_string(toolchain, "kind"), first_use,
                      !json_string(toolchain, "problem"), name);
    }
    cJSON_ReplaceItemInObjectCaseSensitive(description, "identity",
                                           cJSON_CreateString(identity.data));
    buffer_free(&identity);
}

static void on_ready(void *owner, Pool *pool)
{
    Daemon *daemon = owner;
    const char *problem = daemon->next_config ? new_problem(daemon, pool) : NULL;

    if (problem) {
        on_failed(daemon, pool, problem);
        return;
    }
    if (daemon->pool)
        pool_retire(daemon->pool);
    daemon->pool = pool;
    daemon->next_pool = NULL;
    daemon->failed_starts = 0;
    cJSON_Delete(daemon->description);
    daemon->description = cJSON_Duplicate(pool_description(pool), true);
    add_names_to_identity(daemon->description);
    if (daemon->next_config) {
        adopt_next_config(daemon);
        end_reload(daemon, NULL);
    } else if (!daemon->has_served && !daemon->is_stopping) {
        daemon->has_served = true;
        endpoints_follow_config(daemon);
        daemon->setup.on_ready(daemon->setup.socket_path);
        systemd_notify("READY=1");
        if (!daemon->config.sandbox)
            log_event("warning", "no-sandbox", "cause", "the config says 'sandbox: false'", NULL);
        log_event("info", "ready", "socket", daemon->setup.socket_path, "build", build_id, NULL);
    }
    workers_ensure(daemon);
    daemon_wake(daemon);
}

static void note_failure(Daemon *daemon, const char *cause)
{
    if (daemon->has_served)
        log_event("error", "worker-failed", "cause", cause, NULL);
    else
        fprintf(stderr, "shadercd: error: %s\n", cause);
    /* Its clients then start a new daemon, which tells them what is wrong. */
    if (!daemon->has_served || ++daemon->failed_starts > MOST_FAILED_STARTS ||
        workers_are_stale(daemon)) {
        daemon->exit_code = EXIT_NO_DAEMON;
        daemon_stop(daemon);
    } else {
        daemon_back_off(daemon);
    }
}

static void on_failed(void *owner, Pool *pool, const char *cause)
{
    Daemon *daemon = owner;
    bool was_next = pool == daemon->next_pool;

    *(was_next ? &daemon->next_pool : &daemon->pool) = NULL;
    if (was_next && daemon->next_config)
        end_reload(daemon, cause);
    else
        note_failure(daemon, cause);
    pool_retire(pool);
    daemon_wake(daemon);
}

static bool start_pool(Daemon *daemon, const Config *config, Buffer *error)
{
    static const PoolEvents events = {on_ready, on_failed};

    daemon->next_pool = pool_start(&daemon->loop, config, &events, daemon, error);
    return daemon->next_pool != NULL;
}

static bool can_follow(const Config *old, const Config *new, Buffer *error)
{
    const char *fixed = config_fixed_change(old, new);

    if (fixed)
        buffer_printf(error, "a change of '%s' takes a restart", fixed);
    return !fixed;
}

static void begin_reload(Daemon *daemon)
{
    const char *path = daemon->setup.config_path;
    Config *config = daemon->next_config = memory_zeroed(1, sizeof *config);
    Buffer error = {};

    daemon->reload_is_due = false;
    daemon->config_stamp = path ? file_stamp(path) : 0;
    systemd_notify("RELOADING=1");
    if (!config_load(path, config, &error) || !can_follow(&daemon->config, config, &error) ||
        !endpoints_open_tenants(daemon, config, &error) || !start_pool(daemon, config, &error))
        end_reload(daemon, buffer_string(&error));
    buffer_free(&error);
}

void workers_ensure(Daemon *daemon)
{
    Buffer error = {};

    if (daemon->next_pool || daemon->is_stopping)
        return;
    if (daemon->reload_is_due && daemon->has_served)
        begin_reload(daemon);
    else if (!daemon->pool && !start_pool(daemon, &daemon->config, &error))
        note_failure(daemon, buffer_string(&error));
    buffer_free(&error);
}

void workers_reload(Daemon *daemon)
{
    daemon->reload_is_due = true;
    workers_ensure(daemon);
}

void workers_retire(Daemon *daemon)
{
    if (daemon->pool)
        pool_retire(daemon->pool);
    if (daemon->next_pool)
        pool_retire(daemon->next_pool);
    daemon->pool = daemon->next_pool = NULL;
    discard_next_config(daemon);
}

bool workers_are_stale(const Daemon *daemon)
{
    const char *config_path = daemon->setup.config_path;

    return daemon->setup.is_detached &&
           ((config_path && file_stamp(config_path) != daemon->config_stamp) ||
            remote_is_stale(daemon->remote) || (daemon->pool && pool_is_stale(daemon->pool)));
}

const char *workers_identity(const Daemon *daemon)
{
    return daemon->pool ? json_string(daemon->description, "identity") : NULL;
}
