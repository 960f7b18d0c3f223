/* The workers of one set of compilers. On Linux: a base worker, its templates, and the job
 * processes forked from them. On Windows: workers that put their memory back after each job. A pool
 * that has failed is replaced by its owner. */
#pragma once

#include <uv.h>

#include "daemon/config.h"
#include "protocol/request.h"
#include "protocol/result.h"

typedef struct Pool Pool;
typedef struct Run Run;

typedef struct {
    void (*ready)(void *owner, Pool *pool);
    /* It could not start, or has died. The owner retires it. */
    void (*failed)(void *owner, Pool *pool, const char *cause);
} PoolEvents;

/* Copies what it needs of the config. NULL, with the cause in `error`, when it cannot begin. */
Pool *pool_start(uv_loop_t *loop, const Config *config, const PoolEvents *events, void *owner,
                 Buffer *error);

/* No more events come. The processes end, and the pool is freed, once its runs have ended. */
void pool_retire(Pool *pool);

/* What the base worker said when it was ready: "identity", "passes", "toolchains", "landlock". */
const cJSON *pool_description(const Pool *pool);
size_t pool_template_count(const Pool *pool);

/* Whether the worker or a compiler has changed on disk since it was loaded. */
bool pool_is_stale(const Pool *pool);

/* Whether the file with this stamp is, or holds, the default compiler at that index. */
bool pool_has_toolchain(const Pool *pool, size_t index, uint64_t stamp);

typedef enum {
    RUN_FAILED, /* it crashed or ran out of time, as the details say */
    RUN_OUT_OF_MEMORY,
    RUN_LOST,    /* its template died */
    RUN_STARVED, /* it could not be forked */
} RunFailure;

typedef struct {
    void (*frame)(void *owner, const Frame *frame);
    /* The owner ends the run. */
    void (*failed)(void *owner, RunFailure failure, const Result *details);
} RunEvents;

/* Takes a pristine process of that dialect, and starts its clock. NULL when the system is out of
 * descriptors for now. No process serves two tenants. */
Run *pool_run(Pool *pool, const Request *dialect, const char *tenant, const RunEvents *events,
              void *owner);

/* Takes the encoded frame over. */
void run_send(Run *run, Buffer *frame);

/* Kills the process if it still lives. Safe inside an event. */
void run_end(Run *run);
