/* pipe-probe show SOCKET prints this user, then the pipe's owner and access list.
 * pipe-probe squat SOCKET OWNER serves the pipe as another's, and prints how many bytes came. */
#include "support/win32.h"

#include <aclapi.h>
#include <sddl.h>
#include <stdio.h>
#include <string.h>

#include "support/socket.h"

static int show(const char *path)
{
    const SECURITY_INFORMATION parts = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
    int descriptor = socket_connect(path);
    PSECURITY_DESCRIPTOR security = NULL;
    char *text = NULL;

    if (descriptor < 0 ||
        GetSecurityInfo(handle_of_descriptor(descriptor), SE_KERNEL_OBJECT, parts, NULL, NULL, NULL,
                        NULL, &security) ||
        !ConvertSecurityDescriptorToStringSecurityDescriptorA(security, SDDL_REVISION_1, parts,
                                                              &text, NULL))
        return 1;
    printf("%s %s", account_current().id, text);
    return 0;
}

static int squat(const char *path, const char *owner)
{
    SECURITY_ATTRIBUTES security;
    char bytes[4096];
    DWORD total = 0;

    if (!security_describe(&security, "O:%sD:(A;;GA;;;WD)", owner))
        return 1;
    HANDLE pipe = CreateNamedPipeW(pipe_name_of(path), PIPE_ACCESS_DUPLEX, 0,
                                   PIPE_UNLIMITED_INSTANCES, 4096, 4096, 0, &security);
    if (pipe == INVALID_HANDLE_VALUE)
        return 1;
    puts("listening");
    fflush(stdout);
    ConnectNamedPipe(pipe, NULL);
    for (DWORD count; ReadFile(pipe, bytes, sizeof bytes, &count, NULL);)
        total += count;
    printf("%lu", total);
    return 0;
}

int main(int count, char **words)
{
    if (count == 3 && strcmp(words[1], "show") == 0)
        return show(words[2]);
    return count == 4 ? squat(words[2], words[3]) : 2;
}
