/* The system's news of changes in directories. */
#pragma once

typedef struct Notifier Notifier;

/* `name` changed in that directory; `in_listing` if it came or went. A NULL name means that news
 * was lost, and anything may have changed. */
typedef void NotifierEvent(void *owner, int directory, const char *name, bool in_listing);

/* NULL, with errno set, on failure. */
Notifier *notifier_new(NotifierEvent *event, void *owner);
void notifier_free(Notifier *notifier);

/* Returns the directory's number, the same for all its spellings, or a negative errno value. */
int notifier_add(Notifier *notifier, const char *path);

/* Waits for news and reports it; a negative time is for ever. Returns 0, an errno value, or
 * ETIMEDOUT. */
int notifier_wait(Notifier *notifier, int milliseconds);
