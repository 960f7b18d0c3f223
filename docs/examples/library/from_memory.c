/* Compiles a shader that is held in memory, and writes its SPIR-V to standard output.
 *
 *     cc from_memory.c $(pkg-config --cflags --libs shaderc-client) -o from_memory */

#include <shaderc-client.h>
#include <stdio.h>
#include <stdlib.h>

static const char source[] = "#version 450\n"
                             "layout(location = 0) out vec4 colour;\n"
                             "void main() { colour = vec4(0.5); }\n";

int main(void)
{
    scd_client *client = scd_client_new(NULL);
    scd_request *request = scd_request_new("grey.frag", "spirv");
    size_t size;

    scd_request_set_source(request, source, sizeof source - 1);
    scd_result *result = scd_compile(client, request);
    const void *spirv = scd_result_output(result, "object", &size);
    bool ok = spirv && fwrite(spirv, 1, size, stdout) == size;

    if (!spirv)
        fprintf(stderr, "%s%s\n", scd_result_diagnostics(result), scd_result_message(result));
    scd_result_free(result);
    scd_request_free(request);
    scd_client_free(client);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
