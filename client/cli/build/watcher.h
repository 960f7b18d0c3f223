/* Tells when paths change, whether they exist yet or not. The watcher owns its watches. */
#pragma once

typedef struct Watcher Watcher;
typedef struct Watch Watch;

/* NULL, with errno set, on failure. */
Watcher *watcher_new(void);
void watcher_free(Watcher *watcher);

/* Watches a file, or with `listing` the names in a directory. A path has one watch of each kind.
 * A new watch fires if its path has changed since watcher_wait last returned. */
const Watch *watcher_add(Watcher *watcher, const char *path, bool listing);

/* Blocks until watches fire. Returns 0, or an errno value for this or an earlier failure. */
int watcher_wait(Watcher *watcher);

/* Whether it was among those of the last watcher_wait. */
bool watch_fired(const Watch *watch);
