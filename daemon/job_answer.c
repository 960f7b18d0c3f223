#include "daemon/job.h"

#include <string.h>

#include "daemon/log.h"
#include "protocol/bundle.h"
#include "protocol/plain_command.h"
#include "support/clock.h"

static const File *file_read_at(const Job *job, const Outcome *outcome, size_t position)
{
    return job->files[position ? outcome->reads[position - 1] : 0];
}

static const char *compiler_version(const Job *job)
{
    const cJSON *pass;

    cJSON_ArrayForEach (
        pass, cJSON_GetObjectItemCaseSensitive(job->connection->daemon->description, "passes"))
        if (format_from_name(json_string(pass, "from")) == job->request.from)
            return json_string(pass, "version");
    return NULL;
}

static void add_bundle(const Job *job, const Outcome *outcome, Result *result)
{
    Bundle bundle = {
        .failure = string_copy(result->message),
        .compiler = string_copy(compiler_version(job)),
        .command = plain_command(&job->request),
    };
    Buffer encoded = {};

    request_copy(&bundle.request, &job->request);
    for (size_t i = 0; i <= outcome->read_count; i++) {
        const File *file = file_read_at(job, outcome, i);
        if (file->content)
            bundle_add_file(&bundle, file->path, content_bytes(file->content));
    }
    if (bundle_encode(&bundle, &encoded) && encoded.size < (size_t)LIMIT_FRAME_MIB << 19 &&
        result->output_count < COUNT_OF(result->outputs))
        result_set_output(result, OUTPUT_REPLAY, buffer_bytes(&encoded));
    buffer_free(&encoded);
    bundle_free(&bundle);
}

static void add_path(cJSON *header, const char *name, const char *path)
{
    cJSON *list = cJSON_GetObjectItemCaseSensitive(header, name);

    cJSON_AddItemToArray(list ? list : cJSON_AddArrayToObject(header, name),
                         cJSON_CreateStringReference(path));
}

/* A client hears of trouble with the server once. */
static void add_warning(const Job *job, cJSON *header)
{
    Connection *connection = job->connection;
    Remote *remote = connection->daemon->remote;
    bool is_news = false;

    if (connection->was_warned || !remote_group(remote, connection->group))
        return;
    const char *warning = remote_warning(remote, job->arrival_time, &is_news);
    json_put_string(header, "warning", warning);
    json_put_flag(header, "warning_is_new", is_news);
    connection->was_warned = warning != NULL;
}

static void send_result(const Job *job, const Outcome *outcome, const Result *result, bool reused)
{
    cJSON *header = header_new("result");
    Buffer frame = {};
    Result too_large = {};

    json_put_count(header, "id", job->id);
    json_put_flag(header, "reused", reused);
    json_put_flag(header, "remote", job->is_remote);
    add_warning(job, header);
    if (job->request.explain)
        json_put_string(header, "explanation", job->explanation);
    for (size_t i = 0; i <= outcome->read_count; i++) {
        const File *file = file_read_at(job, outcome, i);
        add_path(header, file->state == FILE_FOUND ? "reads" : "misses", file->path);
    }
    if (result_encode(&frame, header, result)) {
        connection_send(job->connection, &frame);
        return;
    }
    result_fail(&too_large, STATUS_LIMIT, "the result is larger than a frame can hold");
    connection_send_result(job->connection, job->id, &too_large);
    result_free(&too_large);
}

static void count(JobCounts *counts, Status status, bool reused, bool is_remote)
{
    ++*(status      ? &counts->failed
        : reused    ? &counts->reused
        : is_remote ? &counts->remote
                    : &counts->compiled);
    counts->remote_hits += !status && reused && is_remote;
}

void job_answer(const Job *job, const Outcome *outcome, bool reused)
{
    Daemon *daemon = job->connection->daemon;
    Tenant *tenant = job->connection->tenant;
    const Result *result = &outcome->result;
    bool is_grave = status_exit_code(result->status) == EXIT_CRASH_OR_LIMIT;

    /* First, for a client that reads the log as soon as it hears of a failure. Nothing rotates the
     * log of a daemon that a client started, so compile errors stay out of it. */
    if (result->status && (is_grave || !daemon->setup.is_detached))
        log_event(is_grave ? "warning" : "info", "job-failed", "tenant", tenant->name, "path",
                  job->request.path, "status", status_name(result->status), "message",
                  result->message, NULL);
    if (job->answer) {
        job->answer(job->answer_owner, outcome);
    } else if (is_grave && job->files[0]->content) {
        Result with_bundle;
        result_copy(&with_bundle, result);
        add_bundle(job, outcome, &with_bundle);
        send_result(job, outcome, &with_bundle, reused);
        result_free(&with_bundle);
    } else {
        send_result(job, outcome, result, reused);
    }
    count(&daemon->counts, result->status, reused, job->is_remote);
    count(&tenant->counts, result->status, reused, job->is_remote);
    metrics_count_job(&daemon->metrics, result->status, reused,
                      clock_microseconds() - job->arrival_time);
}
