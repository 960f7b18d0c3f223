/* The bazel command: a persistent worker that speaks Bazel's JSON protocol, multiplexed and with
 * cancel. Each request's arguments are one command, as a line of a batch is. */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "client/cli/bazel_input.h"
#include "client/cli/flags.h"
#include "client/cli/inbox.h"
#include "client/cli/interrupt.h"
#include "client/cli/runner.h"
#include "client/cli/subcommands.h"
#include "client/client.h"
#include "protocol/frame.h"
#include "support/file.h"
#include "support/list.h"
#include "support/process.h"
#include "support/utf8.h"

enum {
    LARGEST_FLAG_FILE = 16 << 20,
};

typedef struct Work Work;

typedef struct {
    Work *work;
    uint64_t id;
} Job;

struct Work {
    uint64_t request_id;
    Command command;
    Job *jobs;
    scd_result **results;
    size_t pending;
    bool is_cancelled;
    Link link;
};

typedef struct {
    scd_client *client;
    Inbox *requests; /* NULL once they have ended */
    int responses;
    BazelInput input;
    List unanswered;
    Report *report; /* of what ends the worker */
} Worker;

static void work_free(Work *work)
{
    for (size_t i = 0; i < work->command.request_count; i++)
        scd_result_free(work->results[i]);
    list_remove(&work->link);
    command_free(&work->command);
    free(work->results);
    free(work->jobs);
    free(work);
}

static void append_output(Buffer *output, const Buffer *stream)
{
    Bytes text = buffer_bytes(stream);

    if (memchr(text.data, '\0', text.size))
        buffer_printf(output, "(%zu bytes of binary output)\n", text.size);
    else
        utf8_append_valid(output, text);
}

static void answer(Worker *worker, Work *work)
{
    const Report *report = &work->command.report;
    cJSON *response = cJSON_CreateObject();
    Buffer output = {};

    if (work->command.request_count && !work->is_cancelled) {
        interrupt_catch();
        work->command.finish(&work->command, work->results);
        interrupt_release();
    }
    append_output(&output, &report->out);
    append_output(&output, &report->err);
    cJSON_AddNumberToObject(response, "requestId", (double)work->request_id);
    cJSON_AddNumberToObject(response, "exitCode", report->exit_code);
    cJSON_AddStringToObject(response, "output", buffer_string(&output));
    json_put_flag(response, "wasCancelled", work->is_cancelled);

    char *json = cJSON_PrintUnformatted(response), *line = string_format("%s\n", json);
    int error = file_write_descriptor(worker->responses, bytes_of_string(line));
    if (error)
        report_error(worker->report, EXIT_COMPILE_ERROR, "cannot answer Bazel: %s",
                     strerror(error));
    free(line);
    cJSON_free(json);
    cJSON_Delete(response);
    buffer_free(&output);
    work_free(work);
}

static void parse_request(scd_client *client, const cJSON *request, Command *command)
{
    const char *sandbox = json_string(request, "sandboxDir");
    StringList words = {};

    if (!json_strings(request, "arguments", &words))
        report_error(&command->report, EXIT_USAGE, "a request's arguments must be strings");
    else if (sandbox && sandbox[0])
        report_error(&command->report, EXIT_USAGE,
                     "sandboxDir cannot be served; do not set supports-multiplex-sandboxing");
    else
        subcommand_parse_job(client, &words, command);
    string_list_free(&words);
}

static void start(Worker *worker, const cJSON *request)
{
    Work *work = memory_zeroed(1, sizeof *work);

    work->request_id = json_count(request, "requestId");
    parse_request(worker->client, request, &work->command);
    work->pending = work->command.request_count;
    work->jobs = memory_zeroed(work->pending, sizeof *work->jobs);
    work->results = memory_zeroed(work->pending, sizeof *work->results);
    list_append(&worker->unanswered, &work->link, work);

    scd_scope_open(worker->client);
    for (size_t i = 0; i < work->pending; i++)
        work->jobs[i] =
            (Job){work, scd_submit(worker->client, work->command.requests[i], &work->jobs[i])};
    scd_scope_close(worker->client);
    if (!work->pending)
        answer(worker, work);
}

/* The request is answered when its jobs have ended. A cancel that comes too late finds nothing. */
static void cancel(Worker *worker, uint64_t request_id)
{
    LIST_FOR_EACH (link, &worker->unanswered) {
        Work *work = link->item;
        if (work->request_id != request_id)
            continue;
        work->is_cancelled = true;
        for (size_t i = 0; i < work->command.request_count; i++)
            scd_cancel(worker->client, work->jobs[i].id);
    }
}

static const char *take_requests(Worker *worker)
{
    const char *problem;
    Bytes text;

    while (!(problem = bazel_input_take(&worker->input, &text)) && text.size) {
        cJSON *request = cJSON_ParseWithLength(text.data, text.size);
        if (!request)
            return "its JSON is malformed";
        if (json_flag(request, "cancel"))
            cancel(worker, json_count(request, "requestId"));
        else
            start(worker, request);
        cJSON_Delete(request);
    }
    return problem;
}

static void receive(Worker *worker)
{
    Buffer *text = &worker->input.text;
    int outcome = inbox_read(worker->requests, text);
    const char *problem = NULL;

    if (outcome == EOF) {
        worker->requests = NULL;
        problem = text->size ? "the input ends in the middle of it" : NULL;
    } else {
        problem = outcome ? strerror(outcome) : take_requests(worker);
    }
    if (problem)
        report_error(worker->report, EXIT_USAGE, "cannot read Bazel's request: %s", problem);
}

static void take_result(Worker *worker, scd_result *result)
{
    const Job *job = scd_result_tag(result);
    Work *work = job->work;

    work->results[job - work->jobs] = result;
    if (!--work->pending)
        answer(worker, work);
}

/* Moves the protocol off the standard streams, which a command may name as "-" or /dev/stdout. */
static bool take_streams(Worker *worker)
{
    int requests = descriptor_copy(STDIN_FILENO);
    worker->responses = descriptor_copy(STDOUT_FILENO);

    int nothing = open(NULL_DEVICE, O_RDONLY);
    bool ok = requests >= 0 && worker->responses >= 0 && nothing >= 0 &&
              dup2(nothing, STDIN_FILENO) >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0;
    if (ok)
        worker->requests = inbox_open(requests);
    else
        report_error(worker->report, EXIT_USAGE, "cannot use the standard streams: %s",
                     strerror(errno));
    if (nothing >= 0)
        close(nothing);
    return ok;
}

static void serve(scd_client *client, Report *report)
{
    Worker worker = {.client = client, .report = report};

    if (!take_streams(&worker))
        return;
    while (!report->exit_code && (worker.requests || worker.unanswered.count)) {
        scd_result *result = scd_next_result(client);
        /* The library needs a turn now and then to notice a frozen daemon. */
        bool has_input =
            session_wait_beside(client, worker.requests ? inbox_waitable(worker.requests) : -1,
                                result                    ? 0
                                : worker.unanswered.count ? 1000
                                                          : -1);
        if (result)
            take_result(&worker, result);
        if (has_input)
            receive(&worker);
        if (interrupt_happened())
            report_raise(report, EXIT_INTERRUPTED);
    }
    while (worker.unanswered.count)
        work_free(list_first(&worker.unanswered));
    buffer_free(&worker.input.text);
}

/* Where Bazel runs an action without a worker. Each line is one argument, with no quoting. */
static int run_once(scd_client *client, const char *flag_file)
{
    Command command = {};
    StringList words = {};
    Buffer text = {};
    int error = file_read(flag_file, LARGEST_FLAG_FILE, &text);
    Bytes rest = bytes_without_bom(buffer_bytes(&text));

    for (Bytes line; !error && bytes_take_line(&rest, &line);)
        string_list_adopt(&words, bytes_to_string(line));
    if (error)
        report_error(&command.report, EXIT_USAGE, "cannot read '%s': %s", flag_file,
                     strerror(error));
    else
        subcommand_parse_job(client, &words, &command);
    string_list_free(&words);
    buffer_free(&text);
    return runner_run_alone(client, &command);
}

int bazel_main(scd_client *client, const StringList *arguments)
{
    static const Flag flags[] = {
        {"--persistent_worker", NULL, "serve JSON work requests from standard input", 1, NULL,
         NULL},
        {},
    };
    Report report = {};
    FlagReader reader = {
        .usage = "Usage: shaderc-cli bazel --persistent_worker | @FILE\n"
                 "Runs Bazel's actions. A request's arguments, or the lines of FILE, are one\n"
                 "compile, convert, glslc or dxc command.",
        .flags = flags,
        .words = arguments,
        .report = &report,
    };
    const char *operand = NULL;
    unsigned is_persistent = 0;

    if (flags_read_simple(&reader, &is_persistent, &operand)) {
        if (is_persistent && !operand)
            serve(client, &report);
        else if (!is_persistent && operand && operand[0] == '@')
            report_raise(&report, run_once(client, operand + 1));
        else
            report_error(&report, EXIT_USAGE, "bazel takes either --persistent_worker or @FILE");
    }
    report_print(&report);
    return report.exit_code;
}
