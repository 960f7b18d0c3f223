#include "daemon/pool/loadout.h"

#include <string.h>

#include "support/build_id.h"
#include "support/file.h"

static void watch(Loadout *loadout, const char *path, size_t toolchain)
{
    loadout->watched =
        memory_extend(loadout->watched, loadout->watched_count, sizeof *loadout->watched);
    loadout->watched[loadout->watched_count++] =
        (Watched){string_copy(path), file_stamp(path), toolchain};
}

static void encode_setup(const Config *config, Buffer *frame)
{
    cJSON *header = header_new("setup");
    cJSON *toolchains = cJSON_AddArrayToObject(header, "toolchains");

    json_put_count(header, "memory_mib", config->job_memory_mib);
    json_put_count(header, "stack_mib", config->job_stack_mib);
    json_put_flag(header, "sandbox", config->sandbox);
    for (size_t i = 0; i < config->toolchain_count; i++) {
        cJSON *entry = cJSON_CreateObject();
        json_put_string(entry, "kind", config->toolchains[i].kind);
        json_put_string(entry, "name", config->toolchains[i].name);
        json_put_string(entry, "path", config->toolchains[i].path);
        cJSON_AddItemToArray(toolchains, entry);
    }
    frame_encode(frame, header, NULL, 0);
}

void loadout_begin(Loadout *loadout, const char *program, const Config *config, Buffer *setup)
{
    watch(loadout, program, SIZE_MAX);
    for (size_t i = 0; i < config->toolchain_count; i++)
        if (config->toolchains[i].path)
            watch(loadout, config->toolchains[i].path, i);
    encode_setup(config, setup);
}

char *loadout_take(Loadout *loadout, const cJSON *greeting)
{
    const char *build = json_string(greeting, "build");
    const char *identity = json_string(greeting, "identity");
    const char *sandbox_error = json_string(greeting, "sandbox_error");
    const cJSON *toolchain;
    size_t index = 0;

    if (!build || !identity)
        return string_copy("the worker's greeting is malformed");
    if (strcmp(build, build_id) != 0)
        return string_copy("shadercd-worker is from another build than shadercd");
    if (sandbox_error)
        return string_format("cannot set up the sandbox (seccomp or Landlock: %s); to run jobs "
                             "without it, set 'sandbox: false' in the config",
                             sandbox_error);
    if (loadout->description)
        return strcmp(identity, json_string(loadout->description, "identity")) == 0
                   ? NULL
                   : string_copy("a compiler has changed on disk");
    loadout->description = cJSON_Duplicate(greeting, true);
    cJSON_ArrayForEach (toolchain, cJSON_GetObjectItemCaseSensitive(greeting, "toolchains")) {
        StringList paths = {};
        json_strings(toolchain, "watched", &paths);
        for (size_t i = 0; i < paths.count; i++)
            watch(loadout, paths.items[i], index);
        string_list_free(&paths);
        index++;
    }
    return NULL;
}

void loadout_free(Loadout *loadout)
{
    cJSON_Delete(loadout->description);
    for (size_t i = 0; i < loadout->watched_count; i++)
        free(loadout->watched[i].path);
    free(loadout->watched);
}

const cJSON *pool_description(const Pool *pool)
{
    return pool_loadout(pool)->description;
}

bool pool_is_stale(const Pool *pool)
{
    const Loadout *loadout = pool_loadout(pool);

    for (size_t i = 0; i < loadout->watched_count; i++)
        if (file_stamp(loadout->watched[i].path) != loadout->watched[i].stamp)
            return true;
    return false;
}

bool pool_has_toolchain(const Pool *pool, size_t index, uint64_t stamp)
{
    const Loadout *loadout = pool_loadout(pool);

    for (size_t i = 0; stamp && i < loadout->watched_count; i++)
        if (loadout->watched[i].toolchain == index && loadout->watched[i].stamp == stamp)
            return true;
    return false;
}

void loadout_name_dialect(const Request *dialect, Buffer *key)
{
    buffer_printf(key, "%d %d %s", dialect->from, dialect->to,
                  dialect->toolchain ? dialect->toolchain : "");
    for (size_t i = 0; i < dialect->option_count; i++)
        buffer_printf(key, "\n%s=%s", dialect->options[i].name, dialect->options[i].value);
}

void loadout_encode_dialect(const Request *dialect, Buffer *frame)
{
    cJSON *header = header_new("warm");

    request_to_json(dialect, header);
    frame_encode(frame, header, NULL, 0);
}
