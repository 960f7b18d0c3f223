#include "daemon/machine.h"

#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include "support/file.h"

enum {
    LARGEST_KERNEL_FILE = 65536
};

/* Reads up to two numbers; those that are missing, or "max", come out as 0. */
static void read_numbers(const char *directory, const char *name, long long numbers[2])
{
    char *path = string_format("%s/%s", directory, name), *rest;
    Buffer text = {};

    file_read(path, LARGEST_KERNEL_FILE, &text);
    numbers[0] = strtoll(buffer_string(&text), &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
    buffer_free(&text);
    free(path);
}

static unsigned cores_within_quota(const char *directory, unsigned cores)
{
    long long quota[2], period[2];

    read_numbers(directory, "cpu.max", quota);
    if (quota[0] <= 0) {
        read_numbers(directory, "cpu.cfs_quota_us", quota);
        read_numbers(directory, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    if (quota[0] <= 0 || quota[1] <= 0)
        return cores;
    long long paid = (quota[0] + quota[1] - 1) / quota[1];
    return paid < cores ? (unsigned)paid : cores;
}

static unsigned mib_within_limit(const char *directory, unsigned mib)
{
    long long limit[2];

    read_numbers(directory, "memory.max", limit);
    if (limit[0] <= 0)
        read_numbers(directory, "memory.limit_in_bytes", limit);
    return limit[0] > 0 && limit[0] >> 20 < mib ? (unsigned)(limit[0] >> 20) : mib;
}

/* Lets each cgroup above this process lower the amount. */
static unsigned within_cgroups(unsigned amount,
                               unsigned (*lower)(const char *directory, unsigned amount))
{
    Buffer groups = {};

    file_read("/proc/self/cgroup", LARGEST_KERNEL_FILE, &groups);
    Bytes rest = buffer_bytes(&groups);
    for (Bytes line; bytes_take_line(&rest, &line);) {
        /* "0::/path" in version 2, "3:cpu,cpuacct:/path" in version 1. */
        char *text = bytes_to_string(line), *controllers = strchr(text, ':');
        char *group = controllers ? strchr(controllers + 1, ':') : NULL;
        if (group) {
            *group++ = '\0';
            char *directory = string_format("/sys/fs/cgroup/%s%s", controllers + 1, group);
            for (char *slash; (slash = strrchr(directory, '/')) > directory; *slash = '\0')
                amount = lower(directory, amount);
            free(directory);
        }
        free(text);
    }
    buffer_free(&groups);
    return amount;
}

unsigned machine_usable_cores(void)
{
    return within_cgroups(uv_available_parallelism(), cores_within_quota);
}

unsigned machine_memory_mib(void)
{
    return within_cgroups((unsigned)(uv_get_total_memory() >> 20), mib_within_limit);
}

size_t machine_descriptor_limit(void)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur : SIZE_MAX;
}

void machine_prepare(void)
{
    struct rlimit limit;

    signal(SIGPIPE, SIG_IGN);
    umask(077);
    /* With one arena, malloc_trim reaches what the store's thread allocated too. */
    mallopt(M_ARENA_MAX, 1);
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

void machine_return_memory(void)
{
    malloc_trim(0);
}

bool machine_log_has_room(void)
{
    return poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, 0) > 0;
}
