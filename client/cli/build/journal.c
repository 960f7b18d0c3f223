#include "client/cli/build/journal.h"

#include "client/request.h"
#include "protocol/frame.h"
#include "support/utf8.h"

static void append_object(Buffer *list, cJSON *object)
{
    char *text = cJSON_PrintUnformatted(object);

    buffer_append_string(list, list->size ? ",\n" : "");
    utf8_append_valid(list, bytes_of_string(text));
    free(text);
    cJSON_Delete(object);
}

static void add_record(Journal *journal, const Job *job, const Ending *ending)
{
    const scd_result *result = ending->result;
    Status status = result ? (Status)scd_result_status(result) : STATUS_BAD_REQUEST;
    cJSON *record = cJSON_CreateObject();

    json_put_string(record, "source", job->source);
    json_put_string(record, "entry", job->entry);
    json_put_string(record, "target", job->target);
    cJSON *defines = cJSON_AddArrayToObject(record, "defines");
    for (size_t i = 0; i < job->defines.count; i++)
        cJSON_AddItemToArray(defines, cJSON_CreateString(job->defines.items[i]));
    cJSON *outputs = cJSON_AddArrayToObject(record, "outputs");
    for (size_t i = 0; i < job->destination_count; i++)
        cJSON_AddItemToArray(outputs, cJSON_CreateString(job->destinations[i].path));
    bool unwritten = status == STATUS_OK && ending->report->exit_code;
    json_put_string(record, "status", status_name(unwritten ? STATUS_FILE_ERROR : status));
    cJSON_AddBoolToObject(record, "reused", result && scd_result_reused(result));
    cJSON_AddBoolToObject(record, "remote", result && result->is_remote);
    cJSON_AddNumberToObject(record, "microseconds",
                            result ? (double)scd_result_microseconds(result) : 0);
    json_put_string(record, "diagnostics", buffer_string(&ending->report->err));
    append_object(&journal->jobs, record);
}

static size_t take_lane(Journal *journal, uint64_t start, uint64_t end)
{
    size_t lane = 0;

    while (lane < journal->lane_count && journal->lane_ends[lane] > start)
        lane++;
    if (lane == journal->lane_count)
        journal->lane_ends = memory_extend(journal->lane_ends, journal->lane_count++, sizeof end);
    journal->lane_ends[lane] = end;
    return lane;
}

/* The client sees when a job ends and how long it compiled; the start follows from those. */
static void add_event(Journal *journal, const Job *job, const Ending *ending)
{
    bool reused = ending->result && scd_result_reused(ending->result);
    uint64_t duration = ending->result && !reused ? scd_result_microseconds(ending->result) : 0;
    cJSON *event = cJSON_CreateObject();
    Buffer label = {};

    if (duration > ending->ended - ending->submitted)
        duration = ending->ended - ending->submitted;
    uint64_t start = ending->ended - duration;
    job_append_label(job, &label);
    json_put_string(event, "name", buffer_string(&label));
    json_put_string(event, "cat",
                    ending->report->exit_code ? "failed"
                    : reused                  ? "reused"
                                              : "compiled");
    json_put_string(event, "ph", "X");
    json_put_count(event, "pid", 1);
    json_put_count(event, "tid", duration ? take_lane(journal, start, ending->ended) + 2 : 1);
    cJSON_AddNumberToObject(event, "ts", (double)start);
    cJSON_AddNumberToObject(event, "dur", (double)duration);
    append_object(&journal->events, event);
    buffer_free(&label);
}

void journal_add(Journal *journal, const Plan *plan, size_t index, const Ending *ending)
{
    Job job;

    if (!journal->report_path && !journal->trace_path)
        return;
    plan_describe(plan, index, &job);
    if (journal->report_path)
        add_record(journal, &job, ending);
    if (journal->trace_path)
        add_event(journal, &job, ending);
    job_free(&job);
}

static void write_list(Guard *guard, const char *path, const char *opening, Buffer *list,
                       Report *report)
{
    char *text = string_format("%s[\n%s\n]}\n", opening, buffer_string(list));

    buffer_free(list);
    if (path)
        guard_write(guard, path, NULL, bytes_of_string(text), report);
    free(text);
}

void journal_close(Journal *journal, Guard *guard, Report *report)
{
    write_list(guard, journal->report_path, "{\"version\":1,\"jobs\":", &journal->jobs, report);
    write_list(guard, journal->trace_path, "{\"traceEvents\":", &journal->events, report);
    free(journal->lane_ends);
}
