/* Watches each step of a path by its name in its directory, never the file itself, so that saves
 * by rename, replaced directories and directories that are yet to be made are all seen. */
#include "client/cli/build/watcher.h"

#include <errno.h>
#include <string.h>

#include "client/cli/build/notifier.h"
#include "support/file.h"
#include "support/table.h"

enum {
    QUIET_MILLISECONDS = 2, /* an editor's save is several events */
    MOST_SETTLING_READS = 25
};

struct Watch {
    char *path;
    bool listing, pending, fired;
};

struct Watcher {
    Notifier *notifier;
    int error;
    Table watches[2]; /* by `listing`, then by path */
    Table steps;      /* from a directory's number and a name in it to a Table of watches */
    uint64_t since;
    bool pending;
};

/* The name "" stands for the directory's listing. */
static Table *find_step(Watcher *watcher, int directory, const char *name, bool make)
{
    char *key = path_fold(string_format("%d/%s", directory, name));
    Table *step = table_get(&watcher->steps, bytes_of_string(key));

    if (!step && make)
        table_put(&watcher->steps, bytes_of_string(key), step = memory_zeroed(1, sizeof *step));
    free(key);
    return step;
}

static void arm_step(Watcher *watcher, Watch *watch, const char *directory, const char *name)
{
    int number = notifier_add(watcher->notifier, directory);

    if (number >= 0)
        table_put(find_step(watcher, number, name, true), TABLE_KEY(watch), watch);
    else if (number == -ENOSPC || number == -ENOMEM)
        watcher->error = -number;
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
    char *target = path_real(watch->path);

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

    if (watch)
        return watch;
    watch = memory_zeroed(1, sizeof *watch);
    *watch = (Watch){.path = string_copy(path), .listing = listing};
    table_put(&watcher->watches[listing], bytes_of_string(path), watch);
    arm(watcher, watch);
    watch->pending = file_facts(path).change_time >= watcher->since;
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

static void on_change(void *owner, int directory, const char *name, bool in_listing)
{
    Watcher *watcher = owner;

    for (size_t i = 0; !name && i < COUNT_OF(watcher->watches); i++)
        mark_all(watcher, &watcher->watches[i]);
    if (name)
        mark_all(watcher, find_step(watcher, directory, name, false));
    if (in_listing)
        mark_all(watcher, find_step(watcher, directory, "", false));
}

Watcher *watcher_new(void)
{
    Watcher *watcher = memory_zeroed(1, sizeof *watcher);

    watcher->since = file_clock();
    watcher->notifier = notifier_new(on_change, watcher);
    if (watcher->notifier)
        return watcher;
    free(watcher);
    return NULL;
}

/* Returns whether there were any. */
static bool take_changes(Watcher *watcher, int milliseconds)
{
    int error = notifier_wait(watcher->notifier, milliseconds);

    if (error && error != ETIMEDOUT)
        watcher->error = error;
    return !error;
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
    while (!watcher->pending && !watcher->error)
        take_changes(watcher, -1);
    for (int i = 0; i < MOST_SETTLING_READS && take_changes(watcher, QUIET_MILLISECONDS);)
        i++;
    watcher->pending = false;
    watcher->since = file_clock();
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
    notifier_free(watcher->notifier);
    free(watcher);
}
