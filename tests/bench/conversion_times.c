/* Times the two halves of a DXBC conversion in one process, in CPU time: our translation to HLSL,
 * and DXC's compile of that. Takes DXBC files, and the library in SHADERCD_DXC. */

#include <locale.h>
#include <stdio.h>
#include <time.h>

#include "passes/dxbc/hlsl/hlsl.h"
#include "passes/dxc/compiler.h"
#include "passes/dxc/toolchain.h"
#include "support/file.h"

enum {
    REPEATS = 3,
};

typedef struct {
    double translating, compiling; /* seconds */
} Times;

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static bool time_conversion(Bytes container, Times *times)
{
    Request request = {};
    PassContext context = {.request = &request};
    StringList arguments = {};
    DxbcShader shader = {};
    Result result = {};
    Buffer text = {};
    double start = cpu_seconds();
    bool is_done =
        dxbc_shader_read(&shader, container, &result) && hlsl_write(&shader, NULL, &text, &result);
    double middle = cpu_seconds();

    hlsl_add_arguments(&shader, &arguments);
    is_done = is_done && dxc_compile_text(&context, buffer_bytes(&text), &arguments, &result);
    times->translating += middle - start;
    times->compiling += cpu_seconds() - middle;
    buffer_free(&text);
    result_free(&result);
    dxbc_shader_free(&shader);
    string_list_free(&arguments);
    return is_done;
}

int main(int count, char **paths)
{
    StringList watched = {};
    Times total = {};
    double worst = 0;
    int timed = 0;

    setlocale(LC_CTYPE, "C.UTF-8");
    dxc_toolchain_load(&(ToolchainSpec){.path = getenv("SHADERCD_DXC")}, &watched);
    dxc_warm(&(Request){});
    for (int i = 1; i < count; i++) {
        Buffer container = {};
        Times times = {};
        bool is_done = file_read(paths[i], LIMIT_FILE_BYTES, &container) == 0;

        for (int repeat = 0; is_done && repeat < REPEATS; repeat++)
            is_done = time_conversion(buffer_bytes(&container), &times);
        buffer_free(&container);
        if (!is_done) {
            fprintf(stderr, "%s: left out, since it does not convert\n", paths[i]);
            continue;
        }
        timed++;
        total.translating += times.translating / REPEATS;
        total.compiling += times.compiling / REPEATS;
        if (times.translating / times.compiling > worst)
            worst = times.translating / times.compiling;
    }
    string_list_free(&watched);
    if (!timed)
        return EXIT_FAILURE;
    printf("%d shaders: translation %.0f ms, DXC %.0f ms: %.1f%% in all, %.1f%% at worst\n", timed,
           1000 * total.translating, 1000 * total.compiling,
           100 * total.translating / total.compiling, 100 * worst);
    return EXIT_SUCCESS;
}
