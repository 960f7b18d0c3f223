/* Compiles each shader named on the command line to NAME.spv, all at once, from a poll loop.
 *
 *     cc compile_all.c -lshaderc-client -o compile_all */

#include <poll.h>
#include <shaderc-client.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool save(const char *source, const scd_result *result)
{
    size_t size, path_size = strlen(source) + sizeof ".spv";
    const void *spirv = scd_result_output(result, "object", &size);
    char *path = malloc(path_size);

    if (!path)
        return false;
    snprintf(path, path_size, "%s.spv", source);
    FILE *file = fopen(path, "wb");
    bool ok = file && fwrite(spirv, 1, size, file) == size;
    if (!file || fclose(file) != 0 || !ok) {
        perror(path);
        ok = false;
    }
    free(path);
    return ok;
}

static bool finish(const scd_result *result)
{
    fputs(scd_result_diagnostics(result), stderr);
    if (scd_result_message(result)[0])
        fprintf(stderr, "%s\n", scd_result_message(result));
    return scd_result_status(result) == SCD_OK && save(scd_result_tag(result), result);
}

int main(int count, char **paths)
{
    scd_client *client = scd_client_new(NULL);
    bool ok = true;

    /* In one scope, a header that they all include is read and sent once. */
    scd_scope_open(client);
    for (int i = 1; i < count; i++) {
        scd_request *request = scd_request_new(paths[i], "spirv");
        scd_request_add_option(request, "optimize", "performance");
        scd_submit(client, request, paths[i]);
        scd_request_free(request);
    }
    scd_scope_close(client);

    for (int unfinished = count - 1; unfinished > 0;) {
        scd_result *result = scd_next_result(client);
        if (result) {
            ok &= finish(result);
            scd_result_free(result);
            unfinished--;
        } else {
            /* A program with other work waits here for its own descriptors too. */
            struct pollfd wanted = {scd_client_descriptor(client), scd_client_events(client), 0};
            poll(&wanted, 1, 1000);
        }
    }
    scd_client_free(client);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
