#include "daemon/job.h"

#include <string.h>

#include "daemon/job_checks.h"
#include "daemon/pressure.h"
#include "protocol/dialect.h"
#include "support/clock.h"

size_t job_hold_file(Job *job, const char *path)
{
    const File *known = scope_find(job->scope, path);

    for (size_t i = 0; known && i < job->file_count; i++)
        if (job->files[i] == known)
            return i;
    job->files = memory_extend(job->files, job->file_count, sizeof *job->files);
    job->files[job->file_count] = scope_hold(job->scope, path);
    return job->file_count++;
}

void job_keep_files(Job *job, size_t count)
{
    while (job->file_count > count)
        file_release(job->files[--job->file_count]);
}

bool job_await(Job *job, File *file)
{
    if (job->answer && !file_is_settled(file))
        file_settle(file, FILE_FAILED, NULL, "it was not sent to the farm");
    if (file_is_settled(file))
        return true;
    connection_ask(job->connection, job->id, file);
    list_append(&file->waiters, &job->link, job);
    return false;
}

void job_wake(Job *job)
{
    Daemon *daemon = job->connection->daemon;

    /* One that holds a worker must not wait behind those that are only being prepared. */
    (job->run ? list_prepend : list_append)(&daemon->woken, &job->link, job);
    daemon_wake(daemon);
}

static Job *job_new(Connection *connection, Request *request, Scope *scope)
{
    Job *job = memory_zeroed(1, sizeof *job);

    job->connection = connection_retain(connection);
    job->request = *request;
    job->scope = scope;
    job->scanned_count = 1;
    job_hold_file(job, request->path);
    job->arrival_time = clock_microseconds();
    job->request_bytes = sizeof *job + request_memory(request);
    connection->held_bytes += job->request_bytes;
    connection->tenant->usage.jobs++;
    connection->daemon->usage.jobs++;
    return job;
}

Job *job_submit(Connection *connection, uint64_t id, Request *request, Scope *scope)
{
    Job *job = job_new(connection, request, scope);

    job->id = id;
    table_put(&connection->jobs_by_id, TABLE_KEY(id), job);
    list_append(&connection->jobs, &job->in_connection, job);
    list_append(&connection->unadmitted, &job->link, job);
    connection_offer_jobs(connection);
    return job;
}

static void end_preparing(Job *job)
{
    if (job->scan)
        scan_free(job->scan);
    job->scan = NULL;
    if (job->is_preparing) {
        job->is_preparing = false;
        job->connection->preparing--;
        connection_offer_jobs(job->connection);
    }
}

static void leave_connection(Job *job)
{
    if (job->in_connection.list)
        table_remove(&job->connection->jobs_by_id, TABLE_KEY(job->id));
    list_remove(&job->in_connection);
}

static void cancel_rest(Job *job)
{
    Job *rest = job->rest;

    job->rest = NULL;
    if (rest) {
        rest->whole = NULL;
        job_cancel(rest);
    }
}

void job_drop(Job *job)
{
    Daemon *daemon = job->connection->daemon;

    leave_connection(job);
    job_stop_running(job);
    reuse_withdraw(job);
    list_remove(&job->link);
    end_preparing(job);
    cancel_rest(job);
    if (job->offer)
        farm_withdraw(job->offer);
    job_keep_files(job, 0);
    scope_release(job->scope);
    job->connection->held_bytes -= job->request_bytes;
    job->connection->tenant->usage.jobs--;
    pressure_account(job->connection);
    connection_offer_jobs(job->connection);
    connection_release(job->connection);
    request_free(&job->request);
    request_free(&job->dialect);
    outcome_free(&job->outcome);
    result_free(&job->expected);
    free(job->files);
    free(job->compiler);
    free(job->explanation);
    free(job);
    daemon->usage.jobs--;
    daemon_wake(daemon);
}

bool job_has_started(const Job *job)
{
    return job->state == JOB_RUNNING || job->state == JOB_PAUSED || job->is_verifying;
}

void job_cancel(Job *job)
{
    leave_connection(job);
    job->is_cancelled = true;
    if (!job->followers.count || !job_has_started(job) || job->awaited ||
        !job->connection->daemon->pool)
        job_drop(job);
}

void job_enqueue(Job *job)
{
    job->state = JOB_QUEUED;
    job_keep_files(job, job->scanned_count);
    lane_enqueue(&job->connection->lane, &job->link, job, job->whole || job->memory_mib);
    if (job->connection->lane.held)
        reuse_withdraw(job);
    daemon_wake(job->connection->daemon);
}

/* Adds what the rest of a paused job gave to what its first half gave. */
static void complete_whole(Job *whole, const Result *rest)
{
    Result *result = &whole->outcome.result, first = *result;

    result_copy(result, rest);
    buffer_append_bytes(&first.diagnostics, buffer_bytes(&rest->diagnostics));
    buffer_free(&result->diagnostics);
    result->diagnostics = first.diagnostics;
    first.diagnostics = (Buffer){};
    result->warning_count += first.warning_count;
    result->error_count += first.error_count;
    result->microseconds += first.microseconds;
    result_limit_sharing(result, first.sharing);
    result_free(&first);
    whole->rest = NULL;
    job_compiled(whole);
}

void job_finish(Job *job, const Outcome *outcome, bool reused)
{
    if (job->whole) {
        complete_whole(job->whole, &outcome->result);
    } else if (job->is_cancelled) {
        /* It went on only for its followers. */
    } else if (job->request.verify && !job->is_verifying && outcome_is_verdict(outcome)) {
        result_copy(&job->expected, &outcome->result);
        job->is_verifying = true;
        job->was_reused = reused;
        job_enqueue(job);
        return;
    } else {
        job_answer(job, outcome, reused);
    }
    job_drop(job);
}

void job_compiled(Job *job)
{
    Result *result = &job->outcome.result;

    if (!job->is_verifying) {
        reuse_publish(job);
    } else if (outcome_is_verdict(&job->outcome) && !result_equal(result, &job->expected)) {
        bool reads_clock = result->sharing == SHARING_NONE;
        result_free(result);
        result_fail(result, STATUS_MISMATCH, "%s",
                    job->was_reused ? "the reused result differs from a fresh compile"
                    : reads_clock
                        ? "the compiler is not deterministic: its output depends on the clock"
                        : "the compiler is not deterministic: under another heap layout "
                          "it gave another result");
    }
    job_finish(job, &job->outcome, job->was_reused);
}

void job_finish_remotely(Job *job, Outcome *outcome)
{
    job_stop_running(job);
    list_remove(&job->link);
    reuse_stop_looking(job);
    cancel_rest(job);
    job_keep_files(job, job->scanned_count);
    outcome_free(&job->outcome);
    job->outcome = *outcome;
    *outcome = (Outcome){};
    job->is_remote = true;
    job_compiled(job);
}

void job_pause(Job *job)
{
    Connection *connection = job->connection;
    const Output *work = result_output(&job->outcome.result, OUTPUT_OBJECT);
    Request request;

    request_copy(&request, &job->request);
    string_list_free(&request.defines);
    string_list_free(&request.include_dirs);
    request.verify = request.explain = false;

    Job *rest = job->rest = job_new(connection, &request, scope_new(0, &connection->held_bytes));
    job->state = JOB_PAUSED;
    rest->whole = job;
    rest->resumes = true;
    request_copy(&rest->dialect, &job->dialect);
    file_settle(rest->files[0], FILE_FOUND,
                content_intern(&connection->daemon->contents, connection->group,
                               work ? buffer_bytes(&work->data) : bytes_of_string("")),
                NULL);
    reuse_begin(rest, NULL);
}

static void continue_scan(Job *job)
{
    ScanStep step;

    while ((step = scan_run(job->scan)) == SCAN_NEEDS_FILE) {
        const char *path = scan_wanted_path(job->scan);
        if (strlen(path) > LIMIT_PATH_BYTES || job->file_count >= LIMIT_JOB_PATHS)
            break;
        size_t index = job_hold_file(job, path);
        File *file = job->files[index];
        if (!job_await(job, file))
            return;
        if (file->state != FILE_FOUND && file->state != FILE_MISSING)
            break;
        scan_supply(job->scan, file->content ? content_outline(file->content) : NULL);
    }
    ScanKeys keys = step == SCAN_DONE ? scan_keys(job->scan) : (ScanKeys){};
    job->obstacle = step == SCAN_GAVE_UP ? scan_obstacle(job->scan) : NULL;
    job->scanned_count = job->file_count;
    end_preparing(job);
    reuse_begin(job, step == SCAN_DONE ? &keys : NULL);
}

static void continue_with_source(Job *job)
{
    File *source = job->files[0];
    Request *request = &job->request;

    if (!job_await(job, source))
        return;
    /* The checks need a pool, and it was there when the job was admitted. */
    if (!job->connection->daemon->pool) {
        end_preparing(job);
        list_prepend(&job->connection->unadmitted, &job->link, job);
        connection_offer_jobs(job->connection);
        return;
    }
    if (source->content)
        request_resolve_format(request, content_bytes(source->content));
    if (!job_check(job, &job->outcome.result)) {
        job_finish(job, &job->outcome, false);
        return;
    }
    dialect_of(request, content_bytes(source->content), &job->dialect);
    if (request->no_cache || !job->connection->daemon->store) {
        job->explanation = string_copy("compiled: the cache is off");
        end_preparing(job);
        job_enqueue(job);
    } else if (request->from == FORMAT_GLSL || request->from == FORMAT_HLSL) {
        job->state = JOB_SCANNING;
        job->scan = scan_new(request, content_outline(source->content));
        continue_scan(job);
    } else {
        end_preparing(job);
        reuse_begin(job, NULL);
    }
}

void job_admit(Job *job)
{
    job->state = JOB_READING_SOURCE;
    job->is_preparing = true;
    job->connection->preparing++;
    job_continue(job);
}

void job_continue(Job *job)
{
    static void (*const steps[])(Job *job) = {
        [JOB_READING_SOURCE] = continue_with_source,
        [JOB_SCANNING] = continue_scan,
        [JOB_LOOKING_UP] = reuse_look_up,
        [JOB_DECIDING] = reuse_decide,
        [JOB_RUNNING] = job_serve_file,
        [JOB_STALLED] = job_enqueue,
    };

    steps[job->state](job);
}
