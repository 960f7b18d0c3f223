#include "support/process.h"

#include <fcntl.h>
#include <io.h>
#include <string.h>

#include "support/clock.h"
#include "support/library.h"
#include "support/path.h"
#include "support/string_list.h"
#include "support/table.h"
#include "support/win32.h"

enum {
    MOST_START_MESSAGE = 4096
};

/* The C library's own reading of the command line. */
int __wgetmainargs(int *count, wchar_t ***words, wchar_t ***environment, int expands_wildcards,
                   int *allocation_mode);

static UINT console_code_page;

static void restore_console(void)
{
    SetConsoleOutputCP(console_code_page);
}

static void prepare_stream(int stream)
{
    HANDLE handle = handle_of_descriptor(stream);
    DWORD mode;

    _setmode(stream, _O_BINARY);
    if (stream == 0 || GetFileType(handle) != FILE_TYPE_CHAR || !GetConsoleMode(handle, &mode))
        return;
    SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    if (GetConsoleOutputCP() != CP_UTF8) {
        console_code_page = GetConsoleOutputCP();
        SetConsoleOutputCP(CP_UTF8);
        atexit(restore_console);
    }
}

char **process_begin(int *count, char **words)
{
    wchar_t **wide_words, **environment;
    StringList converted = {};

    for (int stream = 0; stream <= 2; stream++)
        prepare_stream(stream);
    /* A build has no one to answer a dialog. */
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    if (__wgetmainargs(count, &wide_words, &environment, 0, &(int){0}) < 0)
        abort();
    for (int i = 0; i < *count; i++) {
        char *word = text_from_wide(wide_words[i], wcslen(wide_words[i]));
        string_list_adopt(&converted, word ? word : string_copy("?"));
    }
    string_list_adopt(&converted, NULL);
    return converted.items;
}

void process_end(int status)
{
    for (;;)
        TerminateProcess(GetCurrentProcess(), (UINT)status);
}

/* Each distinct value is kept for good, so that callers can borrow it. */
const char *environment_value(const char *name)
{
    static SRWLOCK lock = SRWLOCK_INIT;
    static Table values;
    wchar_t *wide_name = wide_from_text(name);
    DWORD room = GetEnvironmentVariableW(wide_name, NULL, 0);
    wchar_t *wide = memory_zeroed(room + 1, sizeof *wide);
    DWORD length = room ? GetEnvironmentVariableW(wide_name, wide, room) : 0;
    char *text = length && length < room ? text_from_wide(wide, length) : NULL;

    AcquireSRWLockExclusive(&lock);
    const char *value = text ? table_intern(&values, (Bytes){text, strlen(text) + 1}).data : NULL;
    ReleaseSRWLockExclusive(&lock);
    free(text);
    free(wide);
    free(wide_name);
    return value;
}

void environment_set(const char *name, const char *value)
{
    wchar_t *wide_name = wide_from_text(name), *wide_value = wide_from_text(value);

    SetEnvironmentVariableW(wide_name, wide_value);
    free(wide_value);
    free(wide_name);
}

char *path_of_executable(void)
{
    return library_holding(GetModuleHandleW(NULL));
}

int descriptor_copy(int descriptor)
{
    HANDLE self = GetCurrentProcess(), copy;
    int made = DuplicateHandle(self, handle_of_descriptor(descriptor), self, &copy, 0, FALSE,
                               DUPLICATE_SAME_ACCESS)
                   ? descriptor_of_handle(copy)
                   : -1;

    return made < 0 ? -1 : made;
}

/* Backslashes are special only before a quote. */
static void append_quoted(Buffer *line, const char *word)
{
    buffer_append_string(line, line->size ? " \"" : "\"");
    for (size_t backslashes = 0;; word++) {
        bool ends_run = *word == '"' || !*word;
        for (size_t i = 0; ends_run && i < backslashes + (*word == '"'); i++)
            buffer_append_string(line, "\\");
        if (!*word)
            break;
        buffer_append(line, word, 1);
        backslashes = *word == '\\' ? backslashes + 1 : 0;
    }
    buffer_append_string(line, "\"");
}

/* Lets the child inherit its streams and nothing else: a build tool waits for its own pipes. */
static void pass_streams(const Launch *launch, HANDLE passed[3], STARTUPINFOEXW *startup)
{
    HANDLE *slots[] = {&startup->StartupInfo.hStdInput, &startup->StartupInfo.hStdOutput,
                       &startup->StartupInfo.hStdError};
    HANDLE self = GetCurrentProcess();
    SIZE_T size = 0, count = 0;

    for (size_t i = 0; i < COUNT_OF(slots); i++)
        if (launch->streams[i] && DuplicateHandle(self, launch->streams[i], self, slots[i], 0, TRUE,
                                                  DUPLICATE_SAME_ACCESS))
            passed[count++] = *slots[i];
    InitializeProcThreadAttributeList(NULL, 1, 0, &size);
    startup->lpAttributeList = memory_zeroed(size, 1);
    InitializeProcThreadAttributeList(startup->lpAttributeList, 1, 0, &size);
    if (count)
        UpdateProcThreadAttribute(startup->lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                  (void *)passed, count * sizeof *passed, NULL, NULL);
}

int process_launch(const Launch *launch, PROCESS_INFORMATION *started)
{
    STARTUPINFOEXW startup = {{.cb = sizeof startup,
                               .lpTitle = (wchar_t *)launch->title,
                               .dwFlags = STARTF_USESTDHANDLES}};
    HANDLE passed[3] = {};
    Buffer text = {};

    for (char **word = launch->words; *word; word++)
        append_quoted(&text, *word);
    pass_streams(launch, passed, &startup);

    wchar_t *line = wide_from_text(buffer_string(&text));
    wchar_t *program = path_root_size(launch->words[0]) ? wide_from_path(launch->words[0]) : NULL;
    DWORD flags = launch->flags | EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT;
    void *environment = (void *)launch->environment;
    bool inherits = passed[0] != NULL;
    bool ok = launch->token ? CreateProcessAsUserW(launch->token, program, line, launch->security,
                                                   launch->security, inherits, flags, environment,
                                                   NULL, &startup.StartupInfo, started)
                            : CreateProcessW(program, line, NULL, NULL, inherits, flags,
                                             environment, NULL, &startup.StartupInfo, started);
    int error = ok ? 0 : last_errno();

    for (size_t i = 0; i < COUNT_OF(passed) && passed[i]; i++)
        CloseHandle(passed[i]);
    DeleteProcThreadAttributeList(startup.lpAttributeList);
    free(startup.lpAttributeList);
    free(program);
    free(line);
    buffer_free(&text);
    return error;
}

int process_replace(char **words)
{
    Launch launch = {words,
                     {handle_of_descriptor(0), handle_of_descriptor(1), handle_of_descriptor(2)}};
    PROCESS_INFORMATION started;
    DWORD status = 1;
    int error = process_launch(&launch, &started);

    if (error)
        return error;
    /* Ctrl-C is for the debugger. */
    SetConsoleCtrlHandler(NULL, TRUE);
    WaitForSingleObject(started.hProcess, INFINITE);
    GetExitCodeProcess(started.hProcess, &status);
    exit((int)status);
}

static void read_start_message(HANDLE pipe, unsigned seconds, Buffer *message)
{
    uint64_t deadline = clock_microseconds() + (uint64_t)seconds * 1000000;

    for (DWORD count;
         message->size < MOST_START_MESSAGE && PeekNamedPipe(pipe, NULL, 0, NULL, &count, NULL);) {
        if (clock_microseconds() > deadline) {
            buffer_printf(message, "it was not ready after %u s", seconds);
            return;
        }
        if (count && ReadFile(pipe, buffer_reserve(message, count), count, &count, NULL))
            buffer_commit(message, count);
        else
            Sleep(1);
    }
}

void process_start_daemon(char **words, unsigned seconds, Buffer *message)
{
    Launch launch = {.words = words,
                     .flags =
                         DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP | CREATE_BREAKAWAY_FROM_JOB,
                     .title = DETACHED_TITLE};
    PROCESS_INFORMATION started = {};
    HANDLE pipe;

    if (!CreatePipe(&pipe, &launch.streams[2], NULL, 0)) {
        buffer_printf(message, "%s: %s", words[0], last_error_text());
        return;
    }
    int error = process_launch(&launch, &started);
    /* A build tool's job object may not let anything leave it. */
    launch.flags &= ~(DWORD)CREATE_BREAKAWAY_FROM_JOB;
    if (error)
        error = process_launch(&launch, &started);
    CloseHandle(launch.streams[2]);
    if (error) {
        buffer_printf(message, "%s: %s", words[0], strerror(error));
    } else {
        read_start_message(pipe, seconds, message);
        CloseHandle(started.hThread);
        CloseHandle(started.hProcess);
    }
    CloseHandle(pipe);
}
