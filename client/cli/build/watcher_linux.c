/* Watches each step of a path by its name in its directory, never the file itself, so that saves
 * by rename, replaced directories and directories that are yet to be made are all seen. */
#include "client/cli/build/watcher.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "support/file.h"
#include "support/table.h"

enum {
    LISTING_EVENTS = IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO,
    EVENTS = LISTING_EVENTS | IN_CLOSE_WRITE | IN_ATTRIB | IN_ONLYDIR,
    QUIET_MILLISECONDS = 2, /* an editor's save is several events */
    MOST_SETTLING_READS = 25
};

struct Watch {
    char *path;
    bool listing, pending, fired;
};

struct Watcher {
    int descriptor, error;
    Table watches[2]; /* by `listing`, then by path */
    Table steps;      /* from a directory's number and a name in it to a Table of watches */
    struct timespec since;
    bool pending;
};

Watcher *watcher_new(void)
{
    int descriptor = inotify_init1(IN_CLOEXEC);

    if (descriptor < 0)
        return NULL;
    Watcher *watcher = memory_zeroed(1, sizeof *watcher);
    watcher->descriptor = descriptor;
    clock_gettime(CLOCK_REALTIME_COARSE, &watcher->since);
    return watcher;
}

/* The name "" stands for the directory's listing. */
static Table *find_step(Watcher *watcher, int directory, const char *name, bool make)
{
    char *key = string_format("%d/%s", directory, name);
    Table *step = table_get(&watcher->steps, bytes_of_string(key));

    if (!step && make)
        table_put(&watcher->steps, bytes_of_string(key), step = memory_zeroed(1, sizeof *step));
    free(key);
    return step;
}

static void arm_step(Watcher *watcher, Watch *watch, const char *directory, const char *name)
{
    int number = inotify_add_watch(watcher->descriptor, directory, EVENTS);

    if (number >= 0)
        table_put(find_step(watcher, number, name, true), TABLE_KEY(watch), watch);
    else if (errno == ENOSPC || errno == ENOMEM)
        watcher->error = errno;
}

static void arm_path(Watcher *watcher, Watch *watch, const char *path)
{
    char *directory = path_directory(path);

    if (strcmp(directory, path) != 0) {
        arm_path(watcher, watch, directory);
        if (*path_base_name(path))
            arm_step(watcher, watch, directory, path_base_name(path));
    }
    free(directory);
}

static void arm(Watcher *watcher, Watch *watch)
{
    char *target = realpath(watch->path, NULL);

    if (!target)
        target = path_follow_links(watch->path);
    arm_path(watcher, watch, watch->path);
    if (strcmp(target, watch->path) != 0)
        arm_path(watcher, watch, target);
    if (watch->listing)
        arm_step(watcher, watch, watch->path, "");
    free(target);
}

const Watch *watcher_add(Watcher *watcher, const char *path, bool listing)
{
    Watch *watch = table_get(&watcher->watches[listing], bytes_of_string(path));
    struct timespec since = watcher->since;
    struct stat status;

    if (watch)
        return watch;
    watch = memory_zeroed(1, sizeof *watch);
    *watch = (Watch){.path = string_copy(path), .listing = listing};
    table_put(&watcher->watches[listing], bytes_of_string(path), watch);
    arm(watcher, watch);
    watch->pending = stat(path, &status) == 0 && (status.st_ctim.tv_sec != since.tv_sec
                                                      ? status.st_ctim.tv_sec > since.tv_sec
                                                      : status.st_ctim.tv_nsec >= since.tv_nsec);
    watcher->pending |= watch->pending;
    return watch;
}

static bool mark_pending(void *watch, void *watcher)
{
    ((Watch *)watch)->pending = ((Watcher *)watcher)->pending = true;
    return false;
}

static void mark_all(Watcher *watcher, Table *watches)
{
    if (watches)
        table_sweep(watches, mark_pending, watcher);
}

static void read_events(Watcher *watcher)
{
    alignas(struct inotify_event) char events[16384];
    ssize_t size = read(watcher->descriptor, events, sizeof events);

    if (size < 0 && errno != EINTR)
        watcher->error = errno;
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const void *)(events + at);
        for (size_t i = 0; (event->mask & IN_Q_OVERFLOW) && i < COUNT_OF(watcher->watches); i++)
            mark_all(watcher, &watcher->watches[i]);
        if (event->len)
            mark_all(watcher, find_step(watcher, event->wd, event->name, false));
        if (event->mask & LISTING_EVENTS)
            mark_all(watcher, find_step(watcher, event->wd, "", false));
        at += (ssize_t)(sizeof *event + event->len);
    }
}

static bool fire_if_pending(void *value, void *watcher)
{
    Watch *watch = value;

    watch->fired = watch->pending;
    watch->pending = false;
    if (watch->fired)
        arm(watcher, watch);
    return false;
}

int watcher_wait(Watcher *watcher)
{
    struct pollfd readable = {watcher->descriptor, POLLIN, 0};

    while (!watcher->pending && !watcher->error)
        read_events(watcher);
    for (int i = 0; i < MOST_SETTLING_READS && poll(&readable, 1, QUIET_MILLISECONDS) > 0; i++)
        read_events(watcher);
    watcher->pending = false;
    clock_gettime(CLOCK_REALTIME_COARSE, &watcher->since);
    for (size_t i = 0; i < COUNT_OF(watcher->watches); i++)
        table_sweep(&watcher->watches[i], fire_if_pending, watcher);
    return watcher->error;
}

bool watch_fired(const Watch *watch)
{
    return watch->fired;
}

static void free_watch(void *watch)
{
    free(((Watch *)watch)->path);
    free(watch);
}

static void free_step(void *step)
{
    table_free(step, NULL);
    free(step);
}

void watcher_free(Watcher *watcher)
{
    for (size_t i = 0; i < COUNT_OF(watcher->watches); i++)
        table_free(&watcher->watches[i], free_watch);
    table_free(&watcher->steps, free_step);
    close(watcher->descriptor);
    free(watcher);
}
