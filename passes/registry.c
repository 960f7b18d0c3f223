#include "passes/registry.h"

#include <string.h>

#include "passes/dxbc/converter.h"
#include "passes/dxc/toolchain.h"
#include "passes/glsl/toolchain.h"
#include "support/build_id.h"

static const struct {
    const char *kind;
    /* Gives the reason why the compiler cannot be used, or NULL. */
    const char *(*load)(const ToolchainSpec *spec, StringList *watched);
} loaders[] = {
    {"shaderc", shaderc_toolchain_load},
    {"dxc", dxc_toolchain_load},
};

void registry_open(cJSON *toolchains)
{
    cJSON *entry;

    /* Kind by kind: the first library to want libstdc++ chooses it for all, and a shaderc may bring
     * a newer one than the system's. */
    for (size_t kind = 0; kind < COUNT_OF(loaders); kind++) {
        cJSON_ArrayForEach (entry, toolchains) {
            ToolchainSpec spec = {json_string(entry, "name"), json_string(entry, "path")};
            StringList watched = {};
            if (strcmp(loaders[kind].kind, json_string(entry, "kind")) != 0)
                continue;
            json_put_string(entry, "problem", loaders[kind].load(&spec, &watched));
            cJSON *paths = cJSON_AddArrayToObject(entry, "watched");
            for (size_t i = 0; i < watched.count; i++)
                cJSON_AddItemToArray(paths, cJSON_CreateString(watched.items[i]));
            string_list_free(&watched);
        }
    }
    converter_load();
}

static cJSON *describe_option(const PassOption *option)
{
    static const char *const kinds[] = {
        [OPTION_FLAG] = "flag", [OPTION_TEXT] = "text", [OPTION_LIST] = "list"};
    cJSON *json = cJSON_CreateObject();

    json_put_string(json, "name", option->name);
    json_put_string(json, "kind", kinds[option->kind]);
    json_put_string(json, "choices", option->choices);
    json_put_string(json, "help", option->help);
    return json;
}

static cJSON *describe_pass(const Pass *pass)
{
    cJSON *json = cJSON_CreateObject();
    char *version = pass->version();

    json_put_string(json, "name", pass->name);
    json_put_string(json, "summary", pass->summary);
    json_put_string(json, "from", format_name(pass->from));
    json_put_string(json, "to", format_name(pass->to));
    json_put_string(json, "outputs", pass->outputs);
    cJSON_AddStringToObject(json, "version", version);
    free(version);

    cJSON *options = cJSON_AddArrayToObject(json, "options");
    for (const PassOption *option = pass->options; option && option->name; option++)
        cJSON_AddItemToArray(options, describe_option(option));
    return json;
}

cJSON *registry_greeting(cJSON *toolchains, const char *identity)
{
    cJSON *greeting = header_new("ready"), *passes = cJSON_AddArrayToObject(greeting, "passes");

    json_put_string(greeting, "build", build_id);
    json_put_string(greeting, "identity", identity);
    cJSON_AddItemToObject(greeting, "toolchains", toolchains);
    for (const Pass *const *pass = registry_passes; *pass; pass++)
        cJSON_AddItemToArray(passes, describe_pass(*pass));
    return greeting;
}
