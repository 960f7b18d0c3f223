/* Stand-ins for C library functions that DXC calls behind its interfaces' back. The worker exports
 * them (daemon/worker/exports.list), so a loaded library binds to these. Outside a DXC job they do
 * what the real ones do. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "passes/dxc/job.h"
#include "passes/dxc/system.h"
#include "support/file.h"

/* The headers may rename or inline these functions, so each gets its symbol by a label. */
#define STANDS_IN_FOR(symbol) __asm__(symbol) __attribute__((visibility("default"), used))

int dxc_open(const char *path, int flags, ...) STANDS_IN_FOR("open");
struct tm *dxc_localtime(const time_t *when) STANDS_IN_FOR("localtime");
locale_t dxc_newlocale(int categories, const char *name, locale_t base) STANDS_IN_FOR("newlocale");
void dxc_freelocale(locale_t locale) STANDS_IN_FOR("freelocale");

static int open_job_file(const DxcJob *job, const char *path)
{
    Bytes contents;

    if (mbstowcs(NULL, path, 0) == (size_t)-1 || !dxc_files_read(job, path, &contents)) {
        errno = ENOENT;
        return -1;
    }

    int descriptor = memfd_create("source", MFD_CLOEXEC);

    if (descriptor >= 0 && file_write_descriptor(descriptor, contents) == 0 &&
        lseek(descriptor, 0, SEEK_SET) == 0)
        return descriptor;
    /* DXC would go on, and leave the text out. */
    result_fail(job->result, STATUS_LIMIT, "no room to hand %s to DXC for debug info", path);
    job->context->abandon(job->context->host, job->result);
    return -1;
}

/* For SPIR-V debug info, DXC reads each source a second time, from the disk. */
int dxc_open(const char *path, int flags, ...)
{
    const DxcJob *job = dxc_files_job();
    mode_t mode = 0;

    if (job && flags == O_RDONLY)
        return open_job_file(job, path);
    if ((flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE) {
        va_list arguments;

        va_start(arguments, flags);
        mode = va_arg(arguments, mode_t);
        va_end(arguments);
    }
    return openat(AT_FDCWD, path, flags, mode);
}

/* DXC calls this to expand __DATE__, __TIME__ and __TIMESTAMP__, and for nothing else. */
struct tm *dxc_localtime(const time_t *when)
{
    static struct tm parts;
    const DxcJob *job = dxc_files_job();

    if (job)
        result_limit_sharing(job->result, SHARING_NONE);
    return localtime_r(when, &parts);
}

/* DXC loads a UTF-8 locale anew for each string that it converts. The process is in one already. */
locale_t dxc_newlocale(int categories, const char *name, locale_t base)
{
    typeof(dxc_newlocale) *real;

    if (dxc_files_job() && categories == LC_CTYPE_MASK && !base)
        return LC_GLOBAL_LOCALE; /* NOLINT(performance-no-int-to-ptr) */
    *(void **)&real = dlsym(RTLD_NEXT, "newlocale");
    return real(categories, name, base);
}

void dxc_freelocale(locale_t locale)
{
    typeof(dxc_freelocale) *real;

    if (locale == LC_GLOBAL_LOCALE) /* NOLINT(performance-no-int-to-ptr) */
        return;
    *(void **)&real = dlsym(RTLD_NEXT, "freelocale");
    real(locale);
}

static const char *const usual_directories[] = {
    "/usr/local/lib", "/usr/local/lib64",          "/usr/lib",
    "/usr/lib64",     "/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu",
    "/usr/lib/dxc",
};

void dxc_list_usual_places(StringList *libraries)
{
    for (size_t index = 0; index < COUNT_OF(usual_directories); index++)
        string_list_adopt(libraries,
                          string_format("%s/" DXC_LIBRARY_NAME, usual_directories[index]));
}

void dxc_prepare_library(void *library)
{
    /* Jobs can open no files, so what the C library reads on first use is read now. */
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        setlocale(LC_CTYPE, "en_US.UTF-8");
    tzset();
}
