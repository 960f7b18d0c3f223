/* A standard stream can only be read by blocking, so a thread does that. */
#include "client/cli/inbox.h"

#include <errno.h>
#include <io.h>
#include <stdio.h>

#include "support/win32.h"

struct Inbox {
    int descriptor;
    HANDLE filled, emptied;
    int count, error;
    char bytes[64 * 1024];
};

static DWORD WINAPI keep_filled(void *argument)
{
    Inbox *inbox = argument;

    do {
        inbox->count = _read(inbox->descriptor, inbox->bytes, sizeof inbox->bytes);
        inbox->error = errno;
        SetEvent(inbox->filled);
    } while (inbox->count > 0 && WaitForSingleObject(inbox->emptied, INFINITE) == WAIT_OBJECT_0);
    return 0;
}

Inbox *inbox_open(int descriptor)
{
    static Inbox inbox;

    inbox.descriptor = descriptor;
    inbox.filled = CreateEventW(NULL, TRUE, FALSE, NULL);
    inbox.emptied = CreateEventW(NULL, FALSE, FALSE, NULL);
    CloseHandle(CreateThread(NULL, 0, keep_filled, &inbox, 0, NULL));
    return &inbox;
}

int inbox_waitable(const Inbox *inbox)
{
    return HandleToLong(inbox->filled);
}

int inbox_read(Inbox *inbox, Buffer *text)
{
    if (inbox->count <= 0)
        return inbox->count ? inbox->error : EOF;
    buffer_append(text, inbox->bytes, (size_t)inbox->count);
    ResetEvent(inbox->filled);
    SetEvent(inbox->emptied);
    return 0;
}
