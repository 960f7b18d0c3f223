/* A job, from its request to its result. job.c gathers its files and ends it, job_reuse.c looks for
 * a result that exists or is on its way, and job_run.c has a worker compile it.
 *
 * A job that waits is in exactly one list, through `link`; job_continue takes it on from there. */
#pragma once

#include "daemon/cache/key.h"
#include "daemon/connection.h"
#include "daemon/outcome.h"

typedef enum {
    JOB_UNADMITTED,
    JOB_READING_SOURCE,
    JOB_SCANNING,
    JOB_LOOKING_UP, /* in the store, or behind a job with the same key */
    JOB_DECIDING,   /* the store wants the answer to one more read */
    JOB_QUEUED,
    JOB_RUNNING,
    JOB_STALLED, /* it gave its worker up, because the client was slow to send a file */
    JOB_PAUSED,  /* its `rest` is under way */
} JobState;

struct Job {
    Connection *connection;
    uint64_t id;
    Link in_connection; /* until it is answered or cancelled */
    Link link;
    JobState state;
    Request request, dialect;
    size_t request_bytes;
    uint64_t arrival_time;
    bool is_cancelled, is_preparing;
    /* For a job of the farm's, which has no client: the files in its scope are all that there is.
     */
    void (*answer)(void *owner, const Outcome *outcome);
    void *answer_owner;

    Scope *scope;
    File **files; /* the source, those that the scan tried, then those that it did not foresee */
    size_t file_count, scanned_count;
    Scan *scan;

    char *compiler; /* the identity in its keys; NULL for a job that reuses nothing */
    Keys keys;
    Sharing level;   /* the widest at which a result may still be found */
    Digest path_key; /* where the decisions so far have led */
    StoreTask *lookup;
    RemoteLookup *remote_lookup;
    bool has_stopped_waiting; /* it is to be compiled, unless a late answer comes first */
    Offer *offer;             /* to the farm */
    bool leads;               /* it stands in the daemon's flights under `flight_key` */
    Digest flight_key;
    List followers;
    Job *leader;
    const char *obstacle;
    char *explanation;

    Run *run;
    Link in_running;
    uint64_t run_start_time;
    unsigned lost_runs, starved_runs;
    unsigned memory_mib; /* what it may use; raised each time that proves too little */
    size_t question_count, served_bytes;
    File *awaited; /* what the worker has asked for */
    Timer *stall_timer;
    Outcome outcome; /* grows while it runs */

    Job *rest, *whole; /* a paused job, and the job that resumes it */
    bool resumes, is_verifying, was_reused;
    bool is_remote; /* its result came from the shared cache or the farm */
    Result expected;
};

/* Takes over the request and the reference to the scope. */
Job *job_submit(Connection *connection, uint64_t id, Request *request, Scope *scope);
void job_admit(Job *job);
void job_wake(Job *job);
void job_continue(Job *job);
/* Gives free workers to the jobs whose turn it is, as far as memory allows. */
void jobs_dispatch(Daemon *daemon);
bool job_has_started(const Job *job);

/* Sends nothing. A running job that others wait for goes on for them. */
void job_cancel(Job *job);

/* Ends a job that was offered, wherever it has got to. Takes the farm's outcome over. */
void job_finish_remotely(Job *job, Outcome *outcome);

/* Between the three files. */

/* Returns the path's index among the job's files, adding it if need be. */
size_t job_hold_file(Job *job, const char *path);
void job_keep_files(Job *job, size_t count);
/* True if the file is there to use; otherwise the job is woken when it is. */
bool job_await(Job *job, File *file);
void job_enqueue(Job *job);
void job_stop_running(Job *job);
/* Sends the worker the file that it waits for. */
void job_serve_file(Job *job);
/* Starts a job for the rest of this one's work, which job->outcome holds. */
void job_pause(Job *job);
/* job->outcome is what compiling gave. */
void job_compiled(Job *job);
/* Answers with the outcome and frees the job, unless it is still to be verified. */
void job_finish(Job *job, const Outcome *outcome, bool reused);
/* In job_answer.c: sends the result, counts it, and logs a failure. */
void job_answer(const Job *job, const Outcome *outcome, bool reused);
/* Frees the job with no answer. Its followers look again. */
void job_drop(Job *job);

/* `scan` is NULL where there was none, or it gave up. */
void reuse_begin(Job *job, const ScanKeys *scan);
void reuse_look_up(Job *job);
void reuse_decide(Job *job);
/* Stores job->outcome, and hands it to the followers that it fits. */
void reuse_publish(Job *job);
void reuse_stop_looking(Job *job);
/* Stops looking, leading and following. */
void reuse_withdraw(Job *job);
