/* shadercd-worker on Windows. It loads every compiler, warms up for one dialect, and keeps a copy
 * of its memory. Each job then runs on a new thread, after which the copy is put back. */

#include <io.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "daemon/worker/job.h"
#include "daemon/worker/modules.h"
#include "daemon/worker/replay.h"
#include "daemon/worker/snapshot.h"
#include "passes/chain.h"
#include "passes/registry.h"
#include "protocol/control.h"
#include "support/file.h"
#include "support/process.h"
#include "support/win32.h"

enum {
    STACK_FOR_HANDLER = 64 * 1024
};

/* From the C++ library. */
void *__cxa_get_globals(void);

/* The linker sends atexit here. Its list lies in the C library's heap, and would grow by each job.
 */
int __wrap_atexit(void (*handler)(void));

int __wrap_atexit(void (*handler)(void))
{
    return 0;
}

static LONG WINAPI on_crash(EXCEPTION_POINTERS *crash)
{
    process_end((int)crash->ExceptionRecord->ExceptionCode);
}

/* Before any handler of a compiler's own. */
static LONG WINAPI on_exception(EXCEPTION_POINTERS *exception)
{
    if (exception->ExceptionRecord->ExceptionCode == EXCEPTION_STACK_OVERFLOW)
        process_end(JOB_EXIT_OUT_OF_STACK);
    return EXCEPTION_CONTINUE_SEARCH;
}

static void on_abort(int signal_number)
{
    process_end((int)STATUS_FATAL_APP_EXIT); /* NOLINT(bugprone-signal-handler): abort calls it */
}

static DWORD WINAPI warm(void *dialect)
{
    /* It takes a thread-local slot on first use, which no job may be the one to do. */
    __cxa_get_globals();
    chain_warm(dialect);
    return 0;
}

static DWORD WINAPI serve(void *unused)
{
    SetThreadStackGuarantee(&(ULONG){STACK_FOR_HANDLER});
    job_serve(true);
    return 0;
}

/* A new thread has a clean stack and fresh thread-local variables. */
static void run_on_thread(LPTHREAD_START_ROUTINE work, void *argument, size_t stack_size)
{
    DWORD id;
    HANDLE thread = CreateThread(NULL, stack_size, work, argument,
                                 CREATE_SUSPENDED | STACK_SIZE_PARAM_IS_A_RESERVATION, &id);

    if (!thread)
        process_end(JOB_EXIT_OUT_OF_MEMORY);
    modules_give_heap_to(id);
    ResumeThread(thread);
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

static void load_compilers(cJSON *toolchains)
{
    Buffer identity = {}, greeting = {};

    modules_begin();
    registry_open(toolchains);
    modules_adopt(&identity);
    frame_encode(&greeting, registry_greeting(toolchains, identity.data), NULL, 0);
    job_send(&greeting);
    buffer_free(&greeting);
    buffer_free(&identity);
}

int main(int count, char **arguments_as_given)
{
    char **arguments = process_begin(&count, arguments_as_given);
    Buffer ready = {};
    Request dialect;

    SetUnhandledExceptionFilter(on_crash);
    if (count == 3 && strcmp(arguments[1], "--replay") == 0)
        return replay_in_foreground(arguments[2]);
    if (GetFileType(handle_of_descriptor(STDIN_FILENO)) != FILE_TYPE_PIPE ||
        _dup2(STDIN_FILENO, CONTROL_DESCRIPTOR) < 0) {
        fputs("shadercd-worker is started by shadercd, not by hand\n", stderr);
        return EXIT_USAGE;
    }
    setvbuf(stderr, NULL, _IONBF, 0);
    AddVectoredExceptionHandler(1, on_exception);
    signal(SIGABRT, on_abort);

    cJSON *setup = job_receive().header;
    size_t stack_size = json_count(setup, "stack_mib") << 20;
    load_compilers(cJSON_DetachItemFromObjectCaseSensitive(setup, "toolchains"));
    if (request_from_json(job_receive().header, &dialect))
        process_end(1);
    run_on_thread(warm, &dialect, stack_size);
    frame_encode(&ready, header_new("ready"), NULL, 0);
    snapshot_take(json_count(setup, "memory_mib") << 20);
    for (;;) {
        if (_lseek(STDERR_FILENO, 0, SEEK_CUR) > 0 && _lseek(STDERR_FILENO, 0, SEEK_SET) == 0)
            _chsize(STDERR_FILENO, 0);
        job_send(&ready);
        run_on_thread(serve, NULL, stack_size);
        snapshot_restore();
    }
}
