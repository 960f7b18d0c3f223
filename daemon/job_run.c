#include "daemon/job.h"

#include <string.h>

#include "daemon/job_checks.h"
#include "daemon/log.h"
#include "daemon/workers.h"
#include "protocol/control.h"
#include "support/clock.h"

enum {
    STALL_MILLISECONDS = 500,
    MOST_LOST_RUNS = 8,
    MOST_STARVED_RUNS = 600,
    LEAST_MEMORY_MIB = 16
};

static const char starvation[] =
    "no worker could be started: the system is out of processes, descriptors or memory";

void job_stop_running(Job *job)
{
    if (!job->in_running.list)
        return;
    if (job->run)
        run_end(job->run);
    job->run = NULL;
    job->awaited = NULL;
    timer_free(job->stall_timer);
    job->stall_timer = NULL;
    list_remove(&job->in_running);
    job->connection->daemon->granted_mib -= job->memory_mib;
    lane_job_stopped(&job->connection->lane);
    daemon_wake(job->connection->daemon);
}

static bool may_pause(const Job *job)
{
    return job->compiler && !job->resumes && !job->is_verifying;
}

/* job->outcome holds how the run ended. */
static void conclude(Job *job)
{
    job_stop_running(job);
    list_remove(&job->link);
    if (job->outcome.result.paused && may_pause(job))
        job_pause(job);
    else
        job_compiled(job);
}

static void run_again(Job *job)
{
    job_stop_running(job);
    if (job->is_cancelled)
        job_drop(job);
    else
        job_enqueue(job);
}

static unsigned most_memory_mib(const Config *config)
{
    return config->job_memory_mib < config->memory_mib ? config->job_memory_mib
                                                       : config->memory_mib;
}

static void on_out_of_memory(Job *job)
{
    const Config *config = &job->connection->daemon->config;
    unsigned most = most_memory_mib(config);

    if (job->memory_mib >= most) {
        result_fail(&job->outcome.result, STATUS_LIMIT, "compiler stopped at %u MiB of memory (%s)",
                    job->memory_mib,
                    most < config->job_memory_mib ? "limits.memory_mib" : "limits.job_memory_mib");
        conclude(job);
        return;
    }
    job_stop_running(job);
    job->memory_mib = job->memory_mib < most / 2 ? job->memory_mib * 2 : most;
    run_again(job);
}

static void on_failed(void *owner, RunFailure failure, const Result *details)
{
    Job *job = owner;
    Daemon *daemon = job->connection->daemon;
    Result *result = &job->outcome.result;

    if (failure == RUN_OUT_OF_MEMORY) {
        on_out_of_memory(job);
        return;
    }
    daemon->metrics.lost_workers += failure == RUN_LOST;
    if (failure == RUN_STARVED)
        daemon_back_off(daemon);
    if (failure == RUN_STARVED && !job->starved_runs)
        log_event("warning", "starved", "cause", starvation, NULL);
    if (failure == RUN_FAILED)
        result_copy(result, details);
    else if (failure == RUN_LOST && ++job->lost_runs > MOST_LOST_RUNS)
        result_fail(result, STATUS_CRASHED, "its worker was lost %u times in a row",
                    job->lost_runs);
    else if (failure == RUN_STARVED && ++job->starved_runs > MOST_STARVED_RUNS)
        result_fail(result, STATUS_CRASHED, "%s", starvation);
    (result->status ? conclude : run_again)(job);
}

/* The job stays among the file's waiters, and starts over once the file has come. */
static void on_stalled(void *owner)
{
    Job *job = owner;

    job_stop_running(job);
    job->state = JOB_STALLED;
    reuse_withdraw(job);
    job->connection->is_slow_to_answer = true;
    connection_update_hold(job->connection);
}

static bool check_total_size(const Job *job, Result *result)
{
    return job->served_bytes <= (size_t)LIMIT_JOB_FILES_MIB << 20 ||
           result_fail(result, STATUS_LIMIT, "its files together pass the limit of %d MiB",
                       LIMIT_JOB_FILES_MIB);
}

void job_serve_file(Job *job)
{
    const File *file = job->awaited;
    Bytes contents = file->content ? content_bytes(file->content) : (Bytes){};
    Result *result = &job->outcome.result;
    Buffer frame = {};

    job->awaited = NULL;
    job->served_bytes += contents.size;
    if (job->stall_timer)
        timer_stop(job->stall_timer);
    if (!file_check(file, result) || !check_total_size(job, result)) {
        result->sharing = SHARING_NONE;
        conclude(job);
        return;
    }
    frame_encode(&frame, header_new("file"), &contents, file->content ? 1 : 0);
    run_send(job->run, &frame);
}

static void on_read(Job *job, const char *path)
{
    Outcome *outcome = &job->outcome;

    if (++job->question_count > LIMIT_JOB_PATHS) {
        result_fail(&outcome->result, STATUS_LIMIT, "it tried more than the limit of %d paths",
                    LIMIT_JOB_PATHS);
        conclude(job);
        return;
    }
    size_t index = job_hold_file(job, path);
    if (index)
        outcome_add_read(outcome, index);
    job->awaited = job->files[index];
    if (!file_is_settled(job->awaited) && job->is_cancelled) {
        job_drop(job);
    } else if (job_await(job, job->awaited)) {
        job_serve_file(job);
    } else {
        if (!job->stall_timer)
            job->stall_timer = timer_new(&job->connection->daemon->loop, on_stalled, job);
        timer_start(job->stall_timer, STALL_MILLISECONDS);
    }
}

/* A shader may have taken the process over, so nothing that it says is assumed to be in order. */
static void on_frame(void *owner, const Frame *frame)
{
    Job *job = owner;
    Result *result = &job->outcome.result;
    const char *path = json_string(frame->header, "path");

    if (strcmp(frame->type, "read") == 0 && path && strlen(path) <= LIMIT_PATH_BYTES &&
        !job->awaited && !job->resumes) {
        on_read(job, path);
        return;
    }
    if (strcmp(frame->type, "result") != 0 || job->awaited || !result_decode(frame, result) ||
        result->status > STATUS_LIMIT) {
        result_free(result);
        result_fail(result, STATUS_CRASHED, "the worker sent a malformed reply");
    }
    conclude(job);
}

static void job_run(Job *job)
{
    static const RunEvents events = {on_frame, on_failed};
    Daemon *daemon = job->connection->daemon;
    Request request = job->request;
    Buffer frame = {};

    job->state = JOB_RUNNING;
    job->run_start_time = clock_microseconds();
    job->served_bytes = job->question_count = job->outcome.read_count = 0;
    result_free(&job->outcome.result);
    list_append(&daemon->running, &job->in_running, job);
    daemon->granted_mib += job->memory_mib;
    /* After a compiler was replaced, its results must not go under the old one's keys. */
    if (job->compiler && strcmp(job->compiler, workers_identity(daemon)) != 0) {
        reuse_withdraw(job);
        free(job->compiler);
        job->compiler = NULL;
    }
    reuse_stop_looking(job);
    /* One that the farm is at work on is raced, and the first result counts. */
    if (job->offer && !(job->compiler && farm_has_taken(job->offer)))
        farm_withdraw(job->offer);
    job->run = pool_run(daemon->pool, &job->dialect, job->connection->tenant->name, &events, job);
    if (!job->run) {
        on_failed(job, RUN_STARVED, NULL);
        return;
    }

    /* The worker's heap holds the request, so nothing in it may vary that need not. */
    RunTerms terms = {job->memory_mib, may_pause(job), job->resumes, job->is_verifying, 0};
    const Bytes blobs[] = {content_bytes(job->files[0]->content),
                           {(const char *)&terms, sizeof terms}};
    cJSON *header = header_new("job");
    request.no_cache = request.verify = request.explain = false;
    request_to_json(&request, header);
    if (frame_encode(&frame, header, blobs, COUNT_OF(blobs))) {
        run_send(job->run, &frame);
    } else {
        result_fail(&job->outcome.result, STATUS_LIMIT,
                    "the request is larger than a frame can hold");
        conclude(job);
    }
}

/* A job starts with a worker's even share of the memory. One that needs more starts over with twice
 * as much, once the others leave room for it. */
static bool has_room_for(const Daemon *daemon, Job *job)
{
    const Config *config = &daemon->config;
    unsigned share = config->memory_mib / config->workers, most = most_memory_mib(config);

    if (!job->memory_mib)
        job->memory_mib = share > LEAST_MEMORY_MIB ? share : LEAST_MEMORY_MIB;
    if (job->memory_mib > most)
        job->memory_mib = most;
    return daemon->granted_mib + job->memory_mib <= config->memory_mib;
}

void jobs_dispatch(Daemon *daemon)
{
    while (daemon->pool && !daemon->is_backing_off &&
           daemon->running.count < daemon->config.workers) {
        Job *job = list_first(&daemon->short_of_memory);
        if (job)
            lane_job_started(&job->connection->lane);
        else if (!(job = scheduler_next(&daemon->scheduler)))
            return;
        if (!has_room_for(daemon, job)) {
            lane_job_stopped(&job->connection->lane);
            list_append(&daemon->short_of_memory, &job->link, job);
            return;
        }
        list_remove(&job->link);
        job_run(job);
    }
}
