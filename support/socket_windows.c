#include "support/socket.h"

#include "support/win32.h"

#include <aclapi.h>
#include <errno.h>
#include <inttypes.h>
#include <sddl.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/locations.h"
#include "support/user_folders.h"

/* Gives the path in the one spelling that all of its spellings share. */
static char *canonical(const char *path)
{
    return path_fold(path_absolute(path));
}

static uint64_t hash_of(const char *path)
{
    char *spelt = canonical(path);
    uint64_t hash = XXH3_64bits(spelt, strlen(spelt));

    free(spelt);
    return hash;
}

static bool is_pipe_name(const char *path)
{
    char *spelt = canonical(path);
    bool is_pipe = string_starts_with(spelt, "//./PIPE/");

    free(spelt);
    return is_pipe;
}

wchar_t *pipe_name_of(const char *path)
{
    char *made = string_format("//./pipe/shadercd-%016" PRIx64, hash_of(path));
    wchar_t *name = wide_from_path(is_pipe_name(path) ? path : made);

    free(made);
    return name;
}

char *socket_file(const char *path, const char *suffix)
{
    Buffer ignored = {};
    char *directory = is_pipe_name(path) ? socket_directory(&ignored) : NULL;
    char *file = directory ? string_format("%s/%016" PRIx64 "%s", directory, hash_of(path), suffix)
                           : string_format("%s%s", path, suffix);

    buffer_free(&ignored);
    free(directory);
    return file;
}

/* Windows tells the daemon who we are only once it has read something. */
static bool introduce_ourselves(HANDLE pipe)
{
    OVERLAPPED progress = {};
    DWORD count = 0;

    return (WriteFile(pipe, "", 1, NULL, &progress) || GetLastError() == ERROR_IO_PENDING) &&
           GetOverlappedResult(pipe, &progress, &count, TRUE);
}

static char *lock_name(const char *path, SocketLock lock)
{
    return string_format("Global\\shadercd-%016" PRIx64 "-%d", hash_of(path), (int)lock);
}

/* A daemon that is stopping still has its last connections, which makes the pipe look busy. */
static bool was_given_up(const char *path)
{
    char *name = lock_name(path, SOCKET_LOCK_NAME);
    HANDLE held = OpenEventA(SYNCHRONIZE, FALSE, name);
    bool is_gone = !held && GetLastError() == ERROR_FILE_NOT_FOUND;

    if (held)
        CloseHandle(held);
    free(name);
    return is_gone;
}

int socket_connect(const char *path)
{
    wchar_t *name = pipe_name_of(path);
    /* Whoever serves it may learn who we are, but not act as us. */
    HANDLE pipe =
        CreateFileW(name, GENERIC_READ | FILE_WRITE_DATA, 0, NULL, OPEN_EXISTING,
                    FILE_FLAG_OVERLAPPED | SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION, NULL);
    int error = last_errno();

    free(name);
    if (pipe == INVALID_HANDLE_VALUE)
        return error == EAGAIN && was_given_up(path) ? -ENOENT : -error;
    if (introduce_ourselves(pipe))
        return descriptor_of_handle(pipe);
    CloseHandle(pipe);
    return -EAGAIN;
}

/* NULL on failure. */
static HANDLE token_of_client(HANDLE pipe)
{
    HANDLE token = NULL;

    if (!ImpersonateNamedPipeClient(pipe))
        return NULL;
    OpenThreadToken(GetCurrentThread(), TOKEN_QUERY, TRUE, &token);
    if (!RevertToSelf())
        abort();
    return token;
}

Account owner_of_pipe(HANDLE pipe)
{
    PSECURITY_DESCRIPTOR security = NULL;
    PSID sid = NULL;

    GetSecurityInfo(pipe, SE_KERNEL_OBJECT, OWNER_SECURITY_INFORMATION, &sid, NULL, NULL, NULL,
                    &security);
    Account owner = account_of_sid(sid);
    LocalFree(security);
    return owner;
}

/* A client goes by the pipe's owner, which no one can set to another's account. */
int socket_peer(int descriptor, Peer *peer)
{
    HANDLE pipe = handle_of_descriptor(descriptor);
    DWORD flags = 0;
    ULONG process = 0;

    *peer = (Peer){};
    if (GetNamedPipeInfo(pipe, &flags, NULL, NULL, NULL) && (flags & PIPE_SERVER_END)) {
        HANDLE token = token_of_client(pipe);
        GetNamedPipeClientProcessId(pipe, &process);
        if (token) {
            *peer = (Peer){account_of_token(token), process};
            CloseHandle(token);
        }
    } else {
        peer->user = owner_of_pipe(pipe);
    }
    return peer->user.id[0] ? 0 : -EACCES;
}

bool socket_peer_is_in_group(int descriptor, const Account *account)
{
    HANDLE token = token_of_client(handle_of_descriptor(descriptor));
    PSID group = NULL;
    BOOL is_member = FALSE;

    if (!token)
        return false;
    if (ConvertStringSidToSidA(account->id, &group))
        CheckTokenMembership(token, group, &is_member);
    LocalFree(group);
    CloseHandle(token);
    return is_member;
}

/* The lock is a named object: whoever made it holds it. */
int socket_try_lock(const char *path, SocketLock lock)
{
    char *name = lock_name(path, lock);
    HANDLE held = CreateEventA(NULL, FALSE, FALSE, name);
    int error = last_errno();

    free(name);
    if (!held)
        return -error;
    if (error != EEXIST)
        return HandleToLong(held);
    CloseHandle(held);
    return -EAGAIN;
}

void socket_unlock(int lock)
{
    CloseHandle(LongToHandle(lock));
}
