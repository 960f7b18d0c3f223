#include "daemon/pool/spawn.h"

#include <errno.h>
#include <sodium/randombytes.h>

#include "support/process.h"

enum {
    BUFFER_SIZE = 256 * 1024,
    SPARE_SECONDS = 200, /* for loading and warming */
    SPARE_MIB = 1024,
    MOST_PRIVILEGES = 64
};

/* All that a worker keeps of our environment: where to look for compilers, and the time zone. */
static const char *const passed_variables[] = {"PATH", "SystemRoot", "TZ", "VULKAN_SDK"};

/* Workers share one account. This keeps them from opening each other's process. */
static const char closed_access_list[] = "D:P(A;;0x101000;;;OW)(A;;GA;;;SY)";

static bool set_limits(HANDLE job, const Confinement *confinement)
{
    /* The worker's heap enforces the job's own limit. This one holds whatever the worker does. */
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
        .BasicLimitInformation =
            {
                .LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_ACTIVE_PROCESS |
                              JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION |
                              JOB_OBJECT_LIMIT_JOB_TIME | JOB_OBJECT_LIMIT_JOB_MEMORY,
                .ActiveProcessLimit = 1,
                .PerJobUserTimeLimit.QuadPart =
                    (confinement->job_seconds + SPARE_SECONDS) * 10000000LL,
            },
        .JobMemoryLimit = (2 * (size_t)confinement->memory_mib + SPARE_MIB) << 20,
    };

    return SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

typedef struct {
    TOKEN_PRIVILEGES list;
    LUID_AND_ATTRIBUTES more[MOST_PRIVILEGES];
} Privileges;

/* An elevated daemon's objects go to the administrators, whose rights a worker lacks. */
static bool give_new_objects_to_user(HANDLE token)
{
    SECURITY_ATTRIBUTES security;
    TOKEN_DEFAULT_DACL list = {};
    bool ok = security_describe(&security, "D:(A;;GA;;;%s)(A;;GA;;;SY)", account_current().id) &&
              GetSecurityDescriptorDacl(security.lpSecurityDescriptor, &(BOOL){}, &list.DefaultDacl,
                                        &(BOOL){}) &&
              SetTokenInformation(token, TokenDefaultDacl, &list, sizeof list);

    LocalFree(security.lpSecurityDescriptor);
    return ok;
}

/* No privileges, no administrators' rights, and low integrity. NULL on failure. */
static HANDLE restricted_token(void)
{
    alignas(SID) char low[SECURITY_MAX_SID_SIZE], administrators[SECURITY_MAX_SID_SIZE];
    TOKEN_MANDATORY_LABEL label = {{low, SE_GROUP_INTEGRITY}};
    HANDLE own = NULL, token = NULL;
    /* Windows goes by the flag, and Wine by the list. */
    Privileges held;
    bool ok = CreateWellKnownSid(WinLowLabelSid, NULL, low, &(DWORD){sizeof low}) &&
              CreateWellKnownSid(WinBuiltinAdministratorsSid, NULL, administrators,
                                 &(DWORD){sizeof administrators}) &&
              OpenProcessToken(GetCurrentProcess(), TOKEN_ALL_ACCESS, &own) &&
              GetTokenInformation(own, TokenPrivileges, &held, sizeof held, &(DWORD){}) &&
              CreateRestrictedToken(own, DISABLE_MAX_PRIVILEGE | LUA_TOKEN, 1,
                                    &(SID_AND_ATTRIBUTES){administrators}, held.list.PrivilegeCount,
                                    held.list.Privileges, 0, NULL, &token) &&
              give_new_objects_to_user(token) &&
              SetTokenInformation(token, TokenIntegrityLevel, &label,
                                  (DWORD)sizeof label + GetLengthSid(low));

    if (own)
        CloseHandle(own);
    if (token && !ok)
        CloseHandle(token);
    return ok ? token : NULL;
}

static wchar_t *make_environment(void)
{
    Buffer text = {};

    for (size_t i = 0; i < COUNT_OF(passed_variables); i++)
        if (environment_value(passed_variables[i]))
            buffer_printf(&text, "%s=%s\n", passed_variables[i],
                          environment_value(passed_variables[i]));
    buffer_append_string(&text, "\n");

    wchar_t *block = wide_from_text(text.data);
    for (wchar_t *end = block; (end = wcschr(end, '\n'));)
        *end++ = '\0';
    buffer_free(&text);
    return block;
}

static char *random_name(const char *prefix)
{
    return string_format("%sshadercd-%08x%08x", prefix, randombytes_random(), randombytes_random());
}

/* An anonymous pipe goes only one way, and cannot be read without blocking. */
static bool make_channel(HANDLE *ours, HANDLE *theirs)
{
    char *name = random_name("\\\\.\\pipe\\");
    HANDLE pipe = CreateNamedPipeA(
        name, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
        PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, 1, BUFFER_SIZE, BUFFER_SIZE, 0, NULL);

    /* It has one instance, so if anyone else got in first, this fails. */
    *ours = pipe == INVALID_HANDLE_VALUE ? NULL : pipe;
    *theirs = *ours ? handle_open(name, GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, 0) : NULL;
    free(name);
    return *theirs != NULL;
}

static HANDLE make_scratch_file(void)
{
    wchar_t folder[MAX_PATH + 2] = L"";
    char *prefix = text_from_wide(folder, GetTempPathW(COUNT_OF(folder), folder));
    char *path = random_name(prefix ? prefix : "");
    HANDLE file = handle_open(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
                              FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);

    free(path);
    free(prefix);
    return file;
}

static void close_handle(HANDLE handle)
{
    if (handle)
        CloseHandle(handle);
}

static bool confine(HANDLE job, const Confinement *confinement, Launch *launch)
{
    JOBOBJECT_BASIC_UI_RESTRICTIONS desktop = {JOB_OBJECT_UILIMIT_ALL};

    if (!job || !set_limits(job, confinement))
        return false;
    if (!confinement->sandbox)
        return true;
    /* Windows refuses this where job objects nest, as under some CI runners. */
    BOOL is_nested = FALSE;
    if (IsProcessInJob(GetCurrentProcess(), NULL, &is_nested) && !is_nested)
        SetInformationJobObject(job, JobObjectBasicUIRestrictions, &desktop, sizeof desktop);
    launch->token = restricted_token();
    return launch->token && security_describe(launch->security, closed_access_list);
}

int spawn_worker(char *program, const Confinement *confinement, Spawned *spawned)
{
    SECURITY_ATTRIBUTES security = {.nLength = sizeof security};
    PROCESS_INFORMATION started = {};
    HANDLE channel = NULL;
    wchar_t *environment = make_environment();

    *spawned =
        (Spawned){.job = CreateJobObjectW(NULL, NULL), .standard_error = make_scratch_file()};
    Launch launch = {.words = (char *[]){program, NULL},
                     .streams = {NULL, NULL, spawned->standard_error},
                     .flags = CREATE_SUSPENDED | DETACHED_PROCESS,
                     .environment = environment,
                     .security = &security};
    int error = spawned->standard_error && confine(spawned->job, confinement, &launch) &&
                        make_channel(&channel, &launch.streams[0])
                    ? process_launch(&launch, &started)
                    : last_errno();

    spawned->process = started.hProcess;
    if (!error && !AssignProcessToJobObject(spawned->job, spawned->process))
        error = last_errno();
    if (error) {
        close_handle(channel);
        spawned_end(spawned);
    } else {
        ResumeThread(started.hThread);
    }
    close_handle(started.hThread);
    close_handle(launch.streams[0]);
    close_handle(launch.token);
    LocalFree(security.lpSecurityDescriptor);
    free(environment);

    int descriptor = error ? -error : descriptor_of_handle(channel);
    if (descriptor < 0)
        spawned_end(spawned);
    return descriptor;
}

/* Windows adds the time that the job object has used so far. */
void spawned_renew(const Spawned *spawned, const Confinement *confinement)
{
    set_limits(spawned->job, confinement);
}

bool spawned_has_exited(const Spawned *spawned, unsigned *status)
{
    DWORD code = 0;
    bool has_exited = WaitForSingleObject(spawned->process, 0) == WAIT_OBJECT_0 &&
                      GetExitCodeProcess(spawned->process, &code);

    *status = code;
    return has_exited;
}

void spawned_read_last_words(const Spawned *spawned, size_t most, Buffer *words)
{
    DWORD count = 0;

    if (ReadFile(spawned->standard_error, buffer_reserve(words, most), (DWORD)most, &count,
                 &(OVERLAPPED){}))
        buffer_commit(words, count);
}

void spawned_end(Spawned *spawned)
{
    if (spawned->process)
        TerminateProcess(spawned->process, 1);
    close_handle(spawned->process);
    close_handle(spawned->job);
    close_handle(spawned->standard_error);
    *spawned = (Spawned){};
}
