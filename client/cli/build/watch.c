#include "client/cli/build/watch.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "client/cli/build/watcher.h"
#include "support/file.h"
#include "support/table.h"

/* The paths that a job read or missed. Jobs with the same paths and the same fate share one. */
typedef struct {
    const Watch **watches;
    size_t count;
    bool failed;
} Inputs;

typedef struct {
    Watcher *watcher;
    Plan plan;
    bool plan_is_valid;
    Table inputs;  /* by their watches and their fate */
    Table current; /* from a job's identity to its Inputs, while none of them has changed */
} Session;

static void add_input(Session *session, Inputs *inputs, const char *path)
{
    inputs->watches = memory_extend(inputs->watches, inputs->count, sizeof *inputs->watches);
    inputs->watches[inputs->count++] = watcher_add(session->watcher, path, false);
}

static void free_inputs(void *inputs)
{
    free(((Inputs *)inputs)->watches);
    free(inputs);
}

static void note_inputs(void *context, size_t index, const scd_result *result, bool failed)
{
    Session *session = context;
    Inputs *inputs = memory_zeroed(1, sizeof *inputs);
    scd_status status = result ? scd_result_status(result) : SCD_BAD_REQUEST;
    const Bytes identity = TABLE_KEY(session->plan.slots[index].identity);
    Buffer key = {};
    const char *path;
    Job job;

    plan_describe(&session->plan, index, &job);
    add_input(session, inputs, job.source);
    job_free(&job);
    for (size_t i = 0; result && (path = scd_result_read_path(result, i)); i++)
        add_input(session, inputs, path);
    for (size_t i = 0; result && (path = scd_result_missed_path(result, i)); i++)
        add_input(session, inputs, path);
    inputs->failed = failed;
    buffer_append(&key, inputs->watches, inputs->count * sizeof *inputs->watches);
    buffer_append(&key, &failed, sizeof failed);

    Inputs *known = table_get(&session->inputs, buffer_bytes(&key));
    if (known)
        free_inputs(inputs);
    else
        table_put(&session->inputs, buffer_bytes(&key), known = inputs);
    /* A failed write or a lost daemon is not the inputs' doing, so the next round tries again. */
    if (status == SCD_UNAVAILABLE || (status == SCD_OK && failed))
        table_remove(&session->current, identity);
    else
        table_put(&session->current, identity, known);
    buffer_free(&key);
}

static bool have_changed(void *value, void *context)
{
    const Inputs *inputs = value;

    for (size_t i = 0; i < inputs->count; i++)
        if (watch_fired(inputs->watches[i]))
            return true;
    return false;
}

/* Also starts to watch the directories that are new. */
static bool globs_have_changed(Session *session)
{
    bool changed = false;

    for (size_t i = 0; i < session->plan.search_count; i++) {
        const Search *search = &session->plan.searches[i];
        bool fired = false;
        for (size_t j = 0; j < search->directories.count; j++)
            fired |= watch_fired(watcher_add(session->watcher, search->directories.items[j], true));
        changed |= fired && search_is_stale(search);
    }
    return changed;
}

static void replan(Session *session, const Build *build)
{
    Table kept = {};

    plan_free(&session->plan);
    session->plan_is_valid = round_plan(build, &session->plan);
    globs_have_changed(session);
    if (!session->plan_is_valid)
        return;
    /* Another job may since have written the files of one that has gone and comes back. */
    for (size_t i = 0; i < session->plan.count; i++) {
        const Bytes identity = TABLE_KEY(session->plan.slots[i].identity);
        Inputs *inputs = table_get(&session->current, identity);
        if (inputs)
            table_put(&kept, identity, inputs);
    }
    table_free(&session->current, NULL);
    session->current = kept;
}

static bool has_lost_an_output(const Plan *plan, size_t index)
{
    bool is_lost = false;
    Job job;

    plan_describe(plan, index, &job);
    for (size_t i = 0; i < job.destination_count; i++)
        is_lost |= !file_stamp(job.destinations[i].path);
    job_free(&job);
    return is_lost;
}

static int rebuild(Session *session, scd_client *client, const Build *build)
{
    const Plan *plan = &session->plan;
    bool *selected = memory_zeroed(plan->count, sizeof *selected), any = false;
    bool *bundles = memory_zeroed(plan->bundle_count + 1, sizeof *bundles);
    size_t still_failing = 0;

    for (size_t i = 0; i < plan->count; i++) {
        selected[i] = !table_get(&session->current, TABLE_KEY(plan->slots[i].identity));
        any |= selected[i];
    }
    for (size_t i = 0; any && i < plan->count; i++) {
        const Inputs *inputs = table_get(&session->current, TABLE_KEY(plan->slots[i].identity));
        selected[i] |= inputs && !inputs->failed && has_lost_an_output(plan, i);
        bundles[plan->slots[i].bundle] |= selected[i] && plan->slots[i].bundle;
    }
    for (size_t i = 0; i < plan->count; i++) {
        const Inputs *inputs = table_get(&session->current, TABLE_KEY(plan->slots[i].identity));
        selected[i] |= bundles[plan->slots[i].bundle];
        still_failing += !selected[i] && inputs->failed;
    }
    int exit_code = any ? round_run(client, build, plan, selected, note_inputs, session) : 0;
    if (any && still_failing)
        fprintf(stderr, "%zu more still failing from before\n", still_failing);
    free(bundles);
    free(selected);
    return exit_code;
}

int watch_run(scd_client *client, const Build *build)
{
    Session session = {.watcher = watcher_new()};
    int error = session.watcher ? 0 : errno;
    Report report = {};

    for (bool first = true; session.watcher && !error; first = false) {
        bool edited = watch_fired(watcher_add(session.watcher, build->path, false));
        table_sweep(&session.current, have_changed, NULL);
        if (first || edited || globs_have_changed(&session))
            replan(&session, build);
        if (session.plan_is_valid && rebuild(&session, client, build) == EXIT_INTERRUPTED)
            break;
        error = watcher_wait(session.watcher);
    }
    if (error)
        report_error(&report, EXIT_CRASH_OR_LIMIT, "cannot watch for changes: %s",
                     error == ENOSPC ? "raise fs.inotify.max_user_watches" : strerror(error));
    report_print(&report);
    table_free(&session.current, NULL);
    table_free(&session.inputs, free_inputs);
    plan_free(&session.plan);
    if (session.watcher)
        watcher_free(session.watcher);
    return error ? report.exit_code : EXIT_INTERRUPTED;
}
