#include "library_user.h"

#include <io.h>
#include <windows.h>

LONG WINAPI NtSuspendProcess(HANDLE process);
LONG WINAPI NtResumeProcess(HANDLE process);

void wait_for_news(const scd_client *client)
{
    WaitForSingleObject(LongToHandle(scd_client_descriptor(client)), INFINITE);
}

void freeze(long process, bool is_frozen)
{
    HANDLE handle = OpenProcess(PROCESS_ALL_ACCESS, FALSE, (DWORD)process);

    (is_frozen ? NtSuspendProcess : NtResumeProcess)(handle);
    CloseHandle(handle);
}

void kill_and_wait(long process, const scd_client *client)
{
    HANDLE handle = OpenProcess(PROCESS_ALL_ACCESS, FALSE, (DWORD)process);

    TerminateProcess(handle, 1);
    CloseHandle(handle);
    wait_for_news(client);
}

int count_descriptors(void)
{
    int count = 0;

    for (int descriptor = 0; descriptor < 256; descriptor++)
        count += _get_osfhandle(descriptor) != -1;
    return count;
}
