#include "client/cli/inbox.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 * 1024
};

struct Inbox {
    int descriptor;
};

Inbox *inbox_open(int descriptor)
{
    static Inbox inbox;

    inbox.descriptor = descriptor;
    return &inbox;
}

int inbox_waitable(const Inbox *inbox)
{
    return inbox->descriptor;
}

int inbox_read(Inbox *inbox, Buffer *text)
{
    ssize_t count = read(inbox->descriptor, buffer_reserve(text, READ_SIZE), READ_SIZE);

    if (count < 0)
        return errno == EINTR || errno == EAGAIN ? 0 : errno;
    buffer_commit(text, (size_t)count);
    return count ? 0 : EOF;
}
