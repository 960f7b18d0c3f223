/* The registry of a test worker whose one extra pass shows what a job finds of the jobs before it,
 * and what it may do. Its input is "ACT ARGUMENT". */

#include <string.h>

#include "passes/registry.h"
#include "support/process.h"
#include "support/win32.h"

static int variable, *warm_block;
static thread_local int thread_variable;

static void warm(const Request *dialect)
{
    warm_block = memory_zeroed(1, sizeof *warm_block);
}

/* Reports each place where a job can leave a mark, and leaves one there. */
static char *scribble(size_t size)
{
    int *unwritten = malloc(size);
    volatile int *fresh = unwritten + size / sizeof *unwritten / 2;
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it reads what was never written */
    char *report = string_format("%lu %p %d %d %d %d", GetCurrentProcessId(), (void *)unwritten,
                                 variable++, thread_variable++, (*warm_block)++, *fresh);

    *fresh = 1;
    return report; /* NOLINT(clang-analyzer-unix.Malloc): the block is left on purpose */
}

static char *describe_confinement(void)
{
    BOOL is_in_job = FALSE;
    struct {
        TOKEN_PRIVILEGES list;
        LUID_AND_ATTRIBUTES more[64];
    } privileges = {};

    IsProcessInJob(GetCurrentProcess(), NULL, &is_in_job);
    GetTokenInformation(GetCurrentProcessToken(), TokenPrivileges, &privileges, sizeof privileges,
                        &(DWORD){});
    return string_format("job=%d privileges=%lu secret=%d", is_in_job,
                         privileges.list.PrivilegeCount, environment_value("SECRET") != NULL);
}

static bool act(const PassContext *context, Bytes input, Result *result)
{
    char *order = bytes_to_string(input);

    if (string_starts_with(order, "crash"))
        abort();
    if (string_starts_with(order, "fault"))
        RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, NULL);
    if (string_starts_with(order, "hang"))
        Sleep(INFINITE);

    char *report = string_starts_with(order, "scribble ")
                       ? scribble(strtoull(order + strlen("scribble "), NULL, 10))
                       : describe_confinement();
    result_set_output(result, OUTPUT_OBJECT, bytes_of_string(report));
    free(report);
    free(order);
    return true;
}

static char *version(void)
{
    return string_copy("for tests");
}

static const Pass pass_hostile = {
    .name = "hostile",
    .summary = "Looks round its worker",
    .from = FORMAT_SPIRV_ASM,
    .to = FORMAT_SPIRV,
    .version = version,
    .warm = warm,
    .run = act,
};

extern const Pass pass_glsl_spirv;

const Pass *const registry_passes[] = {&pass_glsl_spirv, &pass_hostile, NULL};
