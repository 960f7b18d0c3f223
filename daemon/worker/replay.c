#include "daemon/worker/replay.h"

#include <stdio.h>
#include <string.h>

#include "passes/chain.h"
#include "passes/registry.h"
#include "protocol/bundle.h"
#include "support/file.h"
#include "support/locations.h"

static bool read_file(void *host, const char *path, Bytes *contents)
{
    const Bytes *found = bundle_file(host, path);

    if (found)
        *contents = *found;
    return found != NULL;
}

[[noreturn]] static void finish(void *host, const Result *result)
{
    const Bundle *bundle = host;

    fputs(buffer_string(&result->diagnostics), stderr);
    if (result->message)
        fprintf(stderr, "%s: error: %s\n", bundle->request.path, result->message);
    exit(status_exit_code(result->status));
}

static void open_compilers(void)
{
    static const char *const defaults[][2] = {{"shaderc", "SHADERCD_SHADERC"},
                                              {"dxc", "SHADERCD_DXC"}};
    cJSON *toolchains = cJSON_CreateArray();

    for (size_t i = 0; i < COUNT_OF(defaults); i++) {
        cJSON *entry = cJSON_CreateObject();
        json_put_string(entry, "kind", defaults[i][0]);
        json_put_string(entry, "path", environment_value(defaults[i][1]));
        cJSON_AddItemToArray(toolchains, entry);
    }
    registry_open(toolchains);
    cJSON_Delete(toolchains);
}

int replay_in_foreground(const char *bundle_path)
{
    Buffer bytes = {};
    Bundle bundle = {};
    Result result = {};
    int error = file_read(bundle_path, LARGEST_BUNDLE, &bytes);
    const char *problem = error ? strerror(error) : bundle_decode(buffer_bytes(&bytes), &bundle);

    if (problem) {
        fprintf(stderr, "shadercd-worker: error: cannot replay '%s': %s\n", bundle_path, problem);
        return EXIT_USAGE;
    }
    if (bundle.request.toolchain)
        fprintf(
            stderr,
            "note: the job named the toolchain '%s'; SHADERCD_DXC or SHADERCD_SHADERC stands in\n",
            bundle.request.toolchain);
    string_replace(&bundle.request.toolchain, NULL);
    open_compilers();

    PassContext context = {
        .request = &bundle.request, .read_file = read_file, .abandon = finish, .host = &bundle};
    chain_run(&context, bundle.contents[0], false, &result);
    finish(&bundle, &result);
}
