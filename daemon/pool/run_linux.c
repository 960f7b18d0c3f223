#include "daemon/pool/internal.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void explain_exit(const Run *run, Result *failure)
{
    const Pool *pool = run->template->pool;
    int status = run->exit_status;

    if (WIFSIGNALED(status))
        result_fail(failure, STATUS_CRASHED, "compiler crashed (signal %d, %s)", WTERMSIG(status),
                    strsignal(WTERMSIG(status)));
    else
        verdict_on_exit((unsigned)WEXITSTATUS(status), pool->job_stack_mib, failure);

    ssize_t size =
        pread(run->standard_error, buffer_reserve(&failure->diagnostics, LAST_WORDS_SIZE),
              LAST_WORDS_SIZE, 0);
    buffer_commit(&failure->diagnostics, size > 0 ? (size_t)size : 0);
    verdict_end_last_words(failure);
}

/* Every failure is reported from here, so that no event fires inside a walk over the runs. */
static void on_timer(void *owner)
{
    Run *run = owner;
    Result failure = {};

    if (!run->events) {
        run_end(run);
        return;
    }
    if (run->failure != RUN_FAILED) {
        run->events->failed(run->owner, run->failure, NULL);
        return;
    }
    if (run->process_ended)
        explain_exit(run, &failure);
    else
        verdict_on_timeout(run->template->is_warm, run->template->pool->job_seconds, &failure);
    run->events->failed(run->owner, RUN_FAILED, &failure);
    result_free(&failure);
}

/* A result may still be unread when the exit is heard of, so a failure takes both signs. */
static void report_if_over(Run *run)
{
    if (run->channel_ended && run->process_ended)
        timer_start(run->timer, 0);
}

void run_process_ended(Run *run, const Control *message)
{
    if (run->process_ended)
        return;
    run->process_ended = true;
    run->exit_status = message ? message->status : 0;
    if (message ? message->kind == CONTROL_FORK_FAILED : !run->template->is_warm)
        run->failure = RUN_STARVED;
    else if (!message || !run->events)
        run->failure = RUN_LOST;
    else if (WIFEXITED(message->status) && WEXITSTATUS(message->status) == JOB_EXIT_OUT_OF_MEMORY)
        run->failure = RUN_OUT_OF_MEMORY;
    report_if_over(run);
}

static void on_frame(void *owner, const Frame *frame)
{
    Run *run = owner;

    if (run->events)
        run->events->frame(run->owner, frame);
}

static void on_channel_ended(void *owner, const char *problem)
{
    Run *run = owner;

    run->channel_ended = true;
    report_if_over(run);
}

Run *run_fork(Template *template)
{
    static const ChannelEvents events = {.frame = on_frame, .ended = on_channel_ended};
    Pool *pool = template->pool;
    uint64_t number = ++pool->last_child;
    int standard_error = memfd_create("job-stderr", MFD_CLOEXEC), ends[2];

    if (standard_error < 0)
        return NULL;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) {
        close(standard_error);
        return NULL;
    }
    bool ordered = forker_fork(template->forker, number, ends[1], standard_error);
    close(ends[1]);

    Run *run = memory_zeroed(1, sizeof *run);
    *run = (Run){
        .template = template,
        .number = number,
        .channel = channel_open(pool->loop, ends[0], &events, run),
        .standard_error = standard_error,
        .timer = timer_new(pool->loop, on_timer, run),
    };
    list_append(&template->runs, &run->link, run);
    if (!ordered)
        run_process_ended(run, NULL);
    return run;
}

void run_start_clock(Run *run)
{
    const Template *template = run->template;

    timer_start(run->timer, 1000 * (uint64_t)(template->is_warm ? template->pool->job_seconds
                                                                : WARM_UP_SECONDS));
    report_if_over(run);
}

Run *pool_run(Pool *pool, const Request *dialect, const char *tenant, const RunEvents *events,
              void *owner)
{
    Template *template = template_for(pool, dialect);

    if (!template)
        return NULL;
    Run *run = template->spare;
    template->spare = NULL;
    if (run && run->channel_ended) {
        run_free(run);
        run = NULL;
    }
    if (!run)
        run = run_fork(template);
    if (run) {
        run->events = events;
        run->owner = owner;
        run_start_clock(run);
    }
    return run;
}

void run_send(Run *run, Buffer *frame)
{
    Template *template = run->template;

    channel_send(run->channel, frame);
    /* Only now, so that the job does not wait behind the next one's fork. */
    if (!template->spare && template->forker)
        template->spare = run_fork(template);
}

void run_free(Run *run)
{
    Template *template = run->template;

    if (template->spare == run)
        template->spare = NULL;
    if (template->forker && !run->process_ended)
        forker_kill(template->forker, run->number);
    channel_close(run->channel);
    close(run->standard_error);
    timer_free(run->timer);
    list_remove(&run->link);
    free(run);
}

void run_end(Run *run)
{
    Template *template = run->template;

    run_free(run);
    template_tidy(template);
}
