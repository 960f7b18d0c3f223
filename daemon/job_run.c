#include "daemon/job.h"

#include <string.h>

#include "daemon/job_checks.h"
#include "support/clock.h"

enum {
    STALL_MILLISECONDS = 1000,
    MOST_LOST_RUNS = 200,
    MOST_LOSSES_WITHOUT_PAUSE = 2
};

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

static void on_failed(void *owner, const Result *failure)
{
    Job *job = owner;

    if (failure) {
        result_copy(&job->outcome.result, failure);
    } else if (++job->lost_runs > MOST_LOST_RUNS) {
        result_fail(
            &job->outcome.result, STATUS_CRASHED,
            "no worker could be kept alive for the job; the system may be out of processes, "
            "descriptors or memory");
    } else {
        if (job->lost_runs > MOST_LOSSES_WITHOUT_PAUSE || !job->run)
            daemon_back_off(job->connection->daemon);
        job_stop_running(job);
        if (job->is_cancelled)
            job_drop(job);
        else
            job_enqueue(job);
        return;
    }
    conclude(job);
}

/* The job stays among the file's waiters, and starts over once the file has come. */
static void on_stalled(void *owner)
{
    Job *job = owner;

    job_stop_running(job);
    job->state = JOB_STALLED;
    reuse_withdraw(job);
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
    Bytes contents = file->content ? content_bytes(file->content) : (Bytes){0};
    Result *result = &job->outcome.result;
    Buffer frame = {0};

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
    if (index) {
        outcome->reads = memory_extend(outcome->reads, outcome->read_count, sizeof *outcome->reads);
        outcome->reads[outcome->read_count++] = index;
    }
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

void job_run(Job *job)
{
    static const RunEvents events = {on_frame, on_failed};
    Daemon *daemon = job->connection->daemon;
    Bytes source = content_bytes(job->files[0]->content);
    Request request = job->request;
    Buffer frame = {0};

    job->state = JOB_RUNNING;
    job->run_start_time = clock_microseconds();
    job->served_bytes = job->question_count = job->outcome.read_count = 0;
    result_free(&job->outcome.result);
    list_append(&daemon->running, &job->in_running, job);
    /* After a compiler was replaced, its results must not go under the old one's keys. */
    if (job->compiler && strcmp(job->compiler, daemon_compiler_identity(daemon)) != 0) {
        reuse_withdraw(job);
        free(job->compiler);
        job->compiler = NULL;
    }
    job->run = pool_run(daemon->pool, &job->dialect, &events, job);
    if (!job->run) {
        on_failed(job, NULL);
        return;
    }

    /* The worker's heap holds the request, so nothing in it may vary that need not. */
    cJSON *header = header_new("job");
    request.no_cache = request.verify = request.explain = false;
    request_to_json(&request, header);
    json_put_flag(header, "resume", job->resumes);
    cJSON_AddNumberToObject(header, "may_pause", may_pause(job));
    json_put_flag(header, "scramble", job->is_verifying);
    if (frame_encode(&frame, header, &source, 1)) {
        run_send(job->run, &frame);
    } else {
        result_fail(&job->outcome.result, STATUS_LIMIT,
                    "the request is larger than a frame can hold");
        conclude(job);
    }
}
