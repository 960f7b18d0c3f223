/* Past one machine: the shared cache and the farm, on a Redis or Valkey server. This is all that
 * the rest of the daemon sees of them; absent.c stands in where there is no hiredis. Nothing here
 * can fail a job or keep it waiting for long: whatever goes wrong, it is compiled locally.
 *
 * A daemon without a server has a NULL Remote, which every function accepts. */
#pragma once

#include <cjson/cJSON.h>

#include "daemon/config.h"
#include "daemon/digest.h"

typedef struct Daemon Daemon;
typedef struct Job Job;
typedef struct Remote Remote;

/* Writes NAME.key and NAME.pub. On failure, appends the cause to `error`. */
bool remote_make_key(const char *name, Buffer *error);

/* Reads the environment and the files that the config names, and keeps no pointer into it. On
 * failure, appends the cause to `error`. Free *remote either way. */
bool remote_load(const Config *config, bool is_farm, Remote **remote, Buffer *error);
/* Wipes our variables, so that neither a process listing nor a worker shows them. */
void remote_hide_environment(void);
/* Whether one of those files has changed. */
bool remote_is_stale(const Remote *remote);

void remote_start(Remote *remote, Daemon *daemon);
/* For each turn of the daemon's pump: gives jobs to the farm, and takes them from it. */
void remote_pump(Remote *remote);
/* For a daemon that has no jobs left: false while it should wait for its writes, which is for a
 * bounded time. It wakes the daemon. */
bool remote_wind_down(Remote *remote);
/* Closes its handles. Free it once the loop has ended. */
void remote_stop(Remote *remote);
void remote_free(Remote *remote);

typedef struct {
    bool is_connected;
    uint64_t hits, misses, writes; /* entries of the shared cache */
    uint64_t jobs_sent, jobs_taken;
    uint64_t errors;
} RemoteFigures;

RemoteFigures remote_figures(const Remote *remote);
/* Adds the member "redis". */
void remote_describe(const Remote *remote, cJSON *status);

/* What to tell a client about the server, with a job that arrived at that time; or NULL. `is_news`
 * is set for the first client to hear of it. */
const char *remote_warning(Remote *remote, uint64_t arrival_time, bool *is_news);

/* The shared cache. */

typedef struct RemoteGroup RemoteGroup;
typedef struct RemoteLookup RemoteLookup;

/* NULL for a trust group whose results stay on this machine. */
RemoteGroup *remote_group(const Remote *remote, const char *trust_group);

typedef struct {
    /* The answer is no longer worth waiting for, but may still come. */
    void (*overdue)(void *owner);
    /* Ends the look-up. `value` is NULL for a miss; otherwise it is that of key number `index`. */
    void (*answered)(void *owner, size_t index, const Buffer *value);
} LookupEvents;

/* Looks for the first of the keys that has a value. NULL when the server cannot be asked. */
RemoteLookup *remote_get(RemoteGroup *group, const Digest *keys, size_t count,
                         const LookupEvents *events, void *owner);
/* Keeps further events from coming. */
void remote_abandon(RemoteLookup *lookup);
/* Copies the value, and writes it later if the group may. */
void remote_put(RemoteGroup *group, const Digest *key, Bytes value);

/* The farm. An offered job keeps its place in the local queue. If the farm is first, the job ends
 * through job_finish_remotely. */

typedef struct Offer Offer;

/* For a queued job whose files are all known. NULL when it may not leave this machine. */
Offer *farm_offer(RemoteGroup *group, Job *job);
/* Whether a farm daemon is known to have taken it. */
bool farm_has_taken(const Offer *offer);
void farm_withdraw(Offer *offer);
