/* The registry of a test worker whose one extra pass does what a compiler might once a shader has
 * taken it over. Its input is "ACT ARGUMENT", and its output says how that went. */

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "passes/registry.h"
#include "protocol/control.h"
#include "support/clock.h"

static long number_in(const char *argument)
{
    return strtol(argument, NULL, 10);
}

static bool open_file(const char *path)
{
    return open(path, O_RDONLY) >= 0;
}

static bool create_file(const char *path)
{
    return open(path, O_WRONLY | O_CREAT, 0600) >= 0;
}

static bool make_socket(const char *unused)
{
    return socket(AF_UNIX, SOCK_STREAM, 0) >= 0;
}

static bool run_program(const char *path)
{
    int status = 1;
    pid_t child = fork();

    /* Where there is no fork, the job's own process would do. */
    if (child <= 0)
        execl(path, path, (char *)NULL);
    if (child == 0)
        _exit(1);
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool signal_process(const char *process)
{
    return kill((pid_t)number_in(process), SIGTERM) == 0;
}

static bool signal_thread(const char *process)
{
    return tgkill((pid_t)number_in(process), (pid_t)number_in(process), SIGTERM) == 0;
}

static bool read_templates_memory(const char *unused)
{
    static char byte;
    struct iovec part = {&byte, 1};

    return process_vm_readv(getppid(), &part, 1, &part, 1, 0) == 1;
}

static bool send_bytes(const char *text)
{
    return write(CONTROL_DESCRIPTOR, text, strlen(text)) > 0;
}

static bool crash(const char *unused)
{
    abort();
}

static bool hold_memory(const char *mebibytes)
{
    static char *volatile held;
    size_t size = (size_t)number_in(mebibytes) << 20;

    held = memory_zeroed(size, 1);
    memset(held, 1, size);
    return true;
}

static const struct {
    const char *name;
    bool (*attempt)(const char *argument);
} acts[] = {
    {"open", open_file},
    {"create", create_file},
    {"socket", make_socket},
    {"run", run_program},
    {"signal", signal_process},
    {"signal-thread", signal_thread},
    {"peek", read_templates_memory},
    {"send", send_bytes},
    {"crash", crash},
    {"hold", hold_memory},
};

static bool act(const PassContext *context, Bytes input, Result *result)
{
    enum {
        LINGER_MICROSECONDS = 20000
    };
    char *name = bytes_to_string(input), *argument = strchr(name, ' ');
    bool was_done = false;

    *argument++ = '\0';
    for (size_t i = 0; i < COUNT_OF(acts); i++)
        if (strcmp(acts[i].name, name) == 0)
            was_done = acts[i].attempt(argument);

    /* The times show which jobs ran side by side. */
    const char *verdict = was_done ? "done" : strerrorname_np(errno);
    unsigned long long start = clock_microseconds(), end = start;
    while (end < start + LINGER_MICROSECONDS)
        end = clock_microseconds();
    char *report = string_format("%s %llu %llu", verdict, start, end);
    result_set_output(result, OUTPUT_OBJECT, bytes_of_string(report));
    free(report);
    free(name);
    return true;
}

static char *version(void)
{
    return string_copy("for tests");
}

static const Pass pass_hostile = {
    .name = "hostile",
    .summary = "Tries to get out of its sandbox",
    .from = FORMAT_SPIRV_ASM,
    .to = FORMAT_SPIRV,
    .version = version,
    .run = act,
};

extern const Pass pass_glsl_spirv;

const Pass *const registry_passes[] = {&pass_glsl_spirv, &pass_hostile, NULL};
