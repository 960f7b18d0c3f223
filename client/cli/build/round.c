#include "client/cli/build/round.h"

#include "client/cli/build/journal.h"
#include "client/cli/build/outputs.h"
#include "client/cli/build/problems.h"
#include "client/cli/build/schedule.h"
#include "client/cli/runner.h"
#include "support/clock.h"

/* One fault can hit every permutation. */
enum {
    MOST_BUNDLES = 4
};

typedef struct {
    scd_client *client;
    const Plan *plan;
    uint32_t *order, *times;
    size_t count, started, bundles;
    uint64_t began;
    Guard *guard;
    Outputs *outputs;
    Problems problems;
    Journal journal;
    JobObserver *observe;
    void *context;
} Round;

typedef struct {
    size_t job;
    uint64_t submitted;
} Task;

bool round_plan(const Build *build, Plan *plan)
{
    Report report = {};

    *plan = (Plan){.path = string_copy(build->path)};
    bool ok = build->load(build->load_options, plan, &report.err) && plan_check(plan, &report.err);
    buffer_append_string(&report.err, ok ? "" : "\n");
    report_print(&report);
    return ok;
}

static void take_diagnostics(Command *command, scd_result *const *results)
{
    Report *report = &command->report;

    buffer_append_string(&report->err, scd_result_diagnostics(results[0]));
    if (scd_result_message(results[0])[0])
        buffer_printf(&report->err, "%s\n", scd_result_message(results[0]));
    report_raise(report, status_exit_code((Status)scd_result_status(results[0])));
}

static bool start_job(void *context, Command *command)
{
    Round *round = context;
    const Plan *plan = round->plan;
    Job job;

    if (round->started == round->count)
        return false;
    Task *task = memory_zeroed(1, sizeof *task);
    *task = (Task){round->order[round->started++], clock_microseconds() - round->began};
    plan_describe(plan, task->job, &job);
    plan->front_end->prepare(plan->state, &plan->slots[task->job], &job, round->client, command);
    job_free(&job);

    /* Only the request and the report are wanted of a parser: the build writes its own files. */
    if (command->free_state)
        command->free_state(command->state);
    string_list_free(&command->outputs);
    command->state = task;
    command->free_state = free;
    command->finish = take_diagnostics;
    return true;
}

static void offer_replay(Round *round, size_t job, const scd_result *result, Report *report)
{
    Buffer lead = {};

    plan_append_label(round->plan, job, &lead);
    buffer_append_string(&lead, ": note: ");
    if (report_bundle(report, buffer_string(&lead), result)) {
        buffer_append_string(&report->err, "\n");
        round->bundles++;
    }
    buffer_free(&lead);
}

/* Only the daemon knows which options and values a chain of passes takes. */
static void point_at_settings(const Plan *plan, size_t index, Report *report)
{
    Job job;

    plan_describe(plan, index, &job);
    buffer_printf(&report->err, "%s:%zu:%zu: note: the job is described here\n", plan->path,
                  job.line, job.column);
    job_free(&job);
}

static void end_job(void *context, Command *command, scd_result *const *results)
{
    Round *round = context;
    const Task *task = command->state;
    const scd_result *result = command->request_count ? results[0] : NULL;
    Report *report = &command->report;
    const Ending ending = {result, report, task->submitted, clock_microseconds() - round->began};

    for (size_t i = 0; result && scd_result_read_path(result, i); i++)
        guard_add_input(round->guard, scd_result_read_path(result, i));
    if (report->exit_code == EXIT_USAGE)
        point_at_settings(round->plan, task->job, report);
    outputs_take(round->outputs, task->job, report->exit_code ? NULL : result, report);
    journal_add(&round->journal, round->plan, task->job, &ending);
    problems_add(&round->problems, task->job, buffer_bytes(&report->err));
    buffer_free(&report->err);
    if (result && report->exit_code == EXIT_CRASH_OR_LIMIT && round->bundles < MOST_BUNDLES)
        offer_replay(round, task->job, result, report);
    if (result && scd_result_explanation(result)[0]) {
        plan_append_label(round->plan, task->job, &report->err);
        buffer_printf(&report->err, ": note: %s\n", scd_result_explanation(result));
    }
    if (result && !report->exit_code) {
        uint64_t time = scd_result_microseconds(result);
        round->times[task->job] = time < UINT32_MAX ? (uint32_t)time : UINT32_MAX;
    }
    if (round->observe)
        round->observe(round->context, task->job, result, report->exit_code != 0);
}

int round_run(scd_client *client, const Build *build, const Plan *plan, const bool *selected,
              JobObserver *observe, void *context)
{
    Round round = {.client = client,
                   .plan = plan,
                   .order = memory_zeroed(plan->count, sizeof *round.order),
                   .times = schedule_recall(plan),
                   .began = clock_microseconds(),
                   .guard = build->guard,
                   .outputs = outputs_new(plan, build->guard),
                   .journal = {.report_path = build->report_path, .trace_path = build->trace_path},
                   .observe = observe,
                   .context = context};

    for (size_t i = 0; i < plan->count; i++)
        if (!selected || selected[i])
            round.order[round.count++] = (uint32_t)i;
    schedule_sort(plan, round.times, round.order, round.count);

    Tally tally =
        runner_run(client, &(Feed){start_job, end_job, &round, round.count, build->flags});
    Report report = {.exit_code = tally.exit_code};
    problems_flush(&round.problems, plan, &report.err);
    guard_add_input(build->guard, plan->path);
    journal_close(&round.journal, build->guard, &report);
    guard_flush(build->guard, &report);
    schedule_remember(plan, round.times);
    report_print(&report);
    tally_print(&tally);
    outputs_free(round.outputs);
    free(round.times);
    free(round.order);
    return report.exit_code;
}
