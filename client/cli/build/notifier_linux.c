#include "client/cli/build/notifier.h"

#include <errno.h>
#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "support/memory.h"

enum {
    LISTING_EVENTS = IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO,
    EVENTS = LISTING_EVENTS | IN_CLOSE_WRITE | IN_ATTRIB | IN_ONLYDIR,
};

struct Notifier {
    int descriptor;
    NotifierEvent *event;
    void *owner;
};

Notifier *notifier_new(NotifierEvent *event, void *owner)
{
    int descriptor = inotify_init1(IN_CLOEXEC);

    if (descriptor < 0)
        return NULL;
    Notifier *notifier = memory_zeroed(1, sizeof *notifier);
    *notifier = (Notifier){descriptor, event, owner};
    return notifier;
}

void notifier_free(Notifier *notifier)
{
    close(notifier->descriptor);
    free(notifier);
}

int notifier_add(Notifier *notifier, const char *path)
{
    int number = inotify_add_watch(notifier->descriptor, path, EVENTS);

    return number < 0 ? -errno : number;
}

int notifier_wait(Notifier *notifier, int milliseconds)
{
    alignas(struct inotify_event) char events[16384];

    if (poll(&(struct pollfd){notifier->descriptor, POLLIN, 0}, 1, milliseconds) <= 0)
        return ETIMEDOUT;
    ssize_t size = read(notifier->descriptor, events, sizeof events);
    if (size < 0)
        return errno == EINTR ? 0 : errno;
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const void *)(events + at);
        if (event->len || (event->mask & IN_Q_OVERFLOW))
            notifier->event(notifier->owner, event->wd, event->len ? event->name : NULL,
                            event->mask & LISTING_EVENTS);
        at += (ssize_t)(sizeof *event + event->len);
    }
    return 0;
}
