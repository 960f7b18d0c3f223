#include "daemon/worker/sandbox.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "protocol/control.h"
#include "protocol/limits.h"
#include "support/file.h"

#if defined(__x86_64__)
#define NATIVE_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define NATIVE_ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#error "the sandbox knows only x86-64 and AArch64"
#endif

static const int allowed_calls[] = {
    SYS_read,          SYS_write,       SYS_exit_group, SYS_munmap,         SYS_madvise,
    SYS_futex,         SYS_close,       SYS_lseek,      SYS_fstat,          SYS_memfd_create,
    SYS_clock_gettime, SYS_getpid,      SYS_gettid,     SYS_rt_sigprocmask, SYS_rt_sigaction,
    SYS_rt_sigreturn,  SYS_sigaltstack,
};

/* Stands in for libc's fstat, which goes through newfstatat, a call that can look at any path. */
__attribute__((visibility("default"))) int plain_fstat(int descriptor,
                                                       void *status) __asm__("fstat");
__attribute__((visibility("default"), alias("fstat"))) int
plain_fstat64(int descriptor, void *status) __asm__("fstat64");

int plain_fstat(int descriptor, void *status)
{
    return (int)syscall(SYS_fstat, descriptor, status);
}

int sandbox_landlock_version(void)
{
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);

    return version < 0 ? 0 : (int)version;
}

static int deny_file_system(void)
{
    /* Versions 2, 3 and 5 each added one right. */
    int version = sandbox_landlock_version();
    int rights = 13 + (version >= 2) + (version >= 3) + (version >= 5);
    struct landlock_ruleset_attr rules = {.handled_access_fs = (1ull << rights) - 1};

    if (!version)
        return 0;
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &rules, sizeof rules, 0);
    if (ruleset < 0)
        return errno;
    int error = syscall(SYS_landlock_restrict_self, ruleset, 0) < 0 ? errno : 0;
    close(ruleset);
    return error;
}

static void lower_limit(int resource, rlim_t most)
{
    setrlimit(resource, &(struct rlimit){most, most});
}

void sandbox_volunteer_for_oom_killer(void)
{
    file_replace("/proc/self/oom_score_adj", bytes_of_string("500"));
}

/* A daemon may be run by root, and some calls that jobs may make do more with capabilities. */
static int drop_capabilities(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};

    return (int)syscall(SYS_capset, &header, none);
}

int sandbox_confine_template(void)
{
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_NOFILE, 12);
    lower_limit(RLIMIT_FSIZE, LIMIT_FILE_BYTES);
    clearenv();
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 || drop_capabilities() < 0)
        return errno;
    return deny_file_system();
}

int sandbox_confine_job(void)
{
#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define IF_EQUAL(value, skip_if_so, skip_if_not)                                                   \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)(value), (uint8_t)(skip_if_so), skip_if_not)
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)
    const struct sock_filter head[] = {
        /* This stops the kernel from working out each call's verdict ahead, which takes longer than
         * all the calls of a job. */
        LOAD(args[0]),
        LOAD(arch),
        IF_EQUAL(NATIVE_ARCHITECTURE, 1, 0),
        RETURN(SECCOMP_RET_KILL_PROCESS),
        LOAD(nr),
    };
    /* A mapped memfd would hold memory that no limit counts. abort() signals the process itself. */
    const struct sock_filter tail[] = {
        IF_EQUAL(SYS_mmap, 0, 2),
        LOAD(args[3]),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, MAP_ANONYMOUS, 4, 3),
        IF_EQUAL(SYS_tgkill, 0, 2),
        LOAD(args[0]),
        IF_EQUAL(getpid(), 1, 0),
        RETURN(SECCOMP_RET_ERRNO | EPERM),
        RETURN(SECCOMP_RET_ALLOW),
    };
    struct sock_filter filter[COUNT_OF(head) + COUNT_OF(allowed_calls) + COUNT_OF(tail)];

    memcpy(filter, head, sizeof head);
    for (size_t i = 0, at = COUNT_OF(head); i < COUNT_OF(allowed_calls); i++, at++)
        filter[at] = (struct sock_filter)IF_EQUAL(allowed_calls[i], COUNT_OF(filter) - at - 2, 0);
    memcpy(filter + COUNT_OF(filter) - COUNT_OF(tail), tail, sizeof tail);

    /* Older kernels would also turn speculation off, though a job holds no one else's secrets. */
    struct sock_fprog program = {COUNT_OF(filter), filter};
    if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) < 0)
        return errno;
    return 0;
}

static uintptr_t stack_end;

static void on_fault(int signal_number, siginfo_t *fault, void *context)
{
    const uintptr_t slack = 1 << 20;

    /* Before a call of _exit from this stack, ASan would read /proc, which the sandbox forbids. */
    if ((uintptr_t)fault->si_addr - (stack_end - slack) < 2 * slack)
        syscall(SYS_exit_group, JOB_EXIT_OUT_OF_STACK);
    /* The handler has been reset, so this ends the process in the usual way. */
    raise(SIGSEGV);
}

void sandbox_guard_stack(size_t size)
{
    static char handler_stack[64 * 1024];
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = (int)(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND)};
    struct rlimit limit;

    getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = size < limit.rlim_max ? size : limit.rlim_max;
    setrlimit(RLIMIT_STACK, &limit);
    stack_end = (uintptr_t)__builtin_frame_address(0) - limit.rlim_cur;
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
    sigaction(SIGSEGV, &action, NULL);
}
