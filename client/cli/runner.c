#include "client/cli/runner.h"

#include <stdio.h>
#include <string.h>

#include "client/cli/interrupt.h"
#include "client/cli/progress.h"
#include "client/cli/writers.h"
#include "client/client.h"
#include "support/clock.h"

enum {
    WINDOW = 1024,
    STARTED_PER_TURN = 32
};

typedef struct Entry Entry;

typedef struct {
    Entry *entry;
    uint64_t id;
} Ticket;

struct Entry {
    Command command;
    size_t number;
    Link in_window, waiting;
    Ticket *tickets;
    scd_result **results;
    size_t pending;
    bool awaits_turn;   /* it has its results, and finishes once all before it have */
    size_t snapshot_at; /* how many commands had finished when its scope was opened */
};

typedef struct {
    scd_client *client;
    const Feed *feed;
    List window;
    List unblocked;
    Entry *held; /* it writes what an unfinished command writes, so all before it must finish */
    bool feed_ended;
    Writers writers;
    size_t started, finished, snapshot_at;
    Progress progress;
    Tally tally;
} Runner;

static void free_results(scd_result **results, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        scd_result_free(results[i]);
        results[i] = NULL;
    }
}

static void entry_free(Entry *entry)
{
    free_results(entry->results, entry->command.request_count);
    list_remove(&entry->in_window);
    list_remove(&entry->waiting);
    command_free(&entry->command);
    free(entry->results);
    free(entry->tickets);
    free(entry);
}

/* Returns the earlier command whose output at this path the snapshot may lack, or NULL. */
static Writer *unseen_writer(Runner *runner, const Entry *entry, const char *path,
                             size_t snapshot_at)
{
    Writer *writer = writers_find(&runner->writers, path);

    return writer && writer->number < entry->number &&
                   (!writer->written_at || writer->written_at > snapshot_at)
               ? writer
               : NULL;
}

/* Returns false if the entry now waits; otherwise the current scope shows the writer's output. */
static bool catch_up_with(Runner *runner, Entry *entry, Writer *writer)
{
    if (!writer->written_at) {
        list_append(&writer->waiting, &entry->waiting, entry);
        return false;
    }
    if (writer->written_at > runner->snapshot_at) {
        scd_scope_open(runner->client);
        runner->snapshot_at = runner->finished;
    }
    return true;
}

static void submit(Runner *runner, Entry *entry)
{
    Command *command = &entry->command;

    for (size_t i = 0; i < command->request_count; i++) {
        Writer *writer =
            unseen_writer(runner, entry, command->requests[i]->fields.path, runner->snapshot_at);
        if (writer && !catch_up_with(runner, entry, writer))
            return;
    }
    entry->snapshot_at = runner->snapshot_at;
    entry->pending = command->request_count;
    for (size_t i = 0; i < command->request_count; i++) {
        scd_request_add_flags(command->requests[i], runner->feed->flags);
        entry->tickets[i] =
            (Ticket){entry, scd_submit(runner->client, command->requests[i], &entry->tickets[i])};
    }
}

static void count(Runner *runner, const Entry *entry)
{
    const Command *command = &entry->command;
    Tally *tally = &runner->tally;
    bool reused = command->request_count > 0, is_local = !reused, is_remote = false;

    for (size_t i = 0; i < command->request_count; i++) {
        const scd_result *result = entry->results[i];
        reused &= result->reused;
        is_remote |= result->is_remote;
        is_local |= !result->reused && !result->is_remote;
    }
    ++*(command->report.exit_code ? &tally->failed
        : reused                  ? &tally->reused
        : is_local                ? &tally->compiled
                                  : &tally->remote);
    tally->remote_hits += !command->report.exit_code && reused && is_remote;
    if (command->report.exit_code > tally->exit_code)
        tally->exit_code = command->report.exit_code;
}

/* What lies at a failed command's output is left over from some earlier run. */
static bool check_inputs_were_made(Runner *runner, Entry *entry)
{
    for (size_t i = 0; runner->tally.failed && i < entry->command.request_count; i++) {
        const StringList *reads = &entry->results[i]->reads;
        for (size_t k = 0; k < reads->count; k++) {
            const Writer *writer = writers_find(&runner->writers, reads->items[k]);
            if (writer && writer->failed && writer->number < entry->number)
                return report_error(&entry->command.report, EXIT_COMPILE_ERROR,
                                    "the earlier line that writes '%s' failed", reads->items[k]);
        }
    }
    return true;
}

static void finish(Runner *runner, Entry *entry)
{
    Command *command = &entry->command;

    if (command->request_count && check_inputs_were_made(runner, entry))
        command->finish(command, entry->results);
    if (runner->feed->done)
        runner->feed->done(runner->feed->context, command, entry->results);
    if (command->report.out.size || command->report.err.size)
        progress_erase(&runner->progress);
    report_print(&command->report);
    count(runner, entry);
    progress_update(&runner->progress, ++runner->finished, runner->tally.failed);

    for (size_t i = 0; i < command->outputs.count; i++) {
        Writer *writer = writers_find(&runner->writers, command->outputs.items[i]);
        if (!writer || writer->number != entry->number)
            continue;
        writer->written_at = runner->finished;
        writer->failed = command->report.exit_code != 0;
        for (Entry *reader; (reader = list_first(&writer->waiting));)
            list_append(&runner->unblocked, &reader->waiting, reader);
    }
    entry_free(entry);
}

/* Includes are known only afterwards, so a command that read too early is run again. */
static Writer *find_early_read(Runner *runner, const Entry *entry)
{
    for (size_t i = 0; i < entry->command.request_count; i++) {
        const StringList *lists[] = {&entry->results[i]->reads, &entry->results[i]->misses};
        for (size_t list = 0; list < COUNT_OF(lists); list++) {
            for (size_t k = 0; k < lists[list]->count; k++) {
                Writer *writer =
                    unseen_writer(runner, entry, lists[list]->items[k], entry->snapshot_at);
                if (writer)
                    return writer;
            }
        }
    }
    return NULL;
}

/* An earlier line of a batch may yet include the text file that this one replaces. */
static bool must_await_turn(const Entry *entry)
{
    const Command *command = &entry->command;

    for (size_t i = 0; command->line && entry->in_window.previous && i < command->request_count;
         i++) {
        Bytes object = output_bytes(entry->results[i], OUTPUT_OBJECT);
        if (object.data && !format_is_binary(format_from_magic(object)))
            return true;
    }
    return false;
}

static void finish_in_turn(Runner *runner, Entry *entry)
{
    entry->awaits_turn = must_await_turn(entry);
    if (!entry->awaits_turn)
        finish(runner, entry);
    for (Entry *first; (first = list_first(&runner->window)) && first->awaits_turn;)
        finish(runner, first);
}

static void print_warning(const scd_result *result)
{
    fprintf(stderr, "shaderc-cli: warning: %s; compiling locally where needed\n", result->warning);
}

static void take_result(Runner *runner, scd_result *result)
{
    const Ticket *ticket = scd_result_tag(result);
    Entry *entry = ticket->entry;

    if (result->warning) {
        progress_erase(&runner->progress);
        print_warning(result);
    }
    entry->results[ticket - entry->tickets] = result;
    if (--entry->pending)
        return;
    Writer *writer = find_early_read(runner, entry);
    if (!writer) {
        finish_in_turn(runner, entry);
        return;
    }
    free_results(entry->results, entry->command.request_count);
    if (catch_up_with(runner, entry, writer))
        submit(runner, entry);
}

static bool rewrites_a_file(Runner *runner, const Entry *entry)
{
    for (size_t i = 0; i < entry->command.outputs.count; i++)
        if (writers_find(&runner->writers, entry->command.outputs.items[i]))
            return true;
    return false;
}

static void start(Runner *runner, Entry *entry)
{
    const StringList *outputs = &entry->command.outputs;

    list_append(&runner->window, &entry->in_window, entry);
    for (size_t i = 0; i < outputs->count; i++)
        if (output_is_file(outputs->items[i]))
            writers_add(&runner->writers, outputs->items[i], entry->number);
    if (entry->command.request_count)
        submit(runner, entry);
    else
        finish(runner, entry);
}

static Entry *next_entry(Runner *runner)
{
    Command command = {};

    if (!runner->feed->next(runner->feed->context, &command)) {
        runner->feed_ended = true;
        return NULL;
    }
    Entry *entry = memory_zeroed(1, sizeof *entry);
    entry->command = command;
    entry->number = runner->started++;
    entry->tickets = memory_zeroed(command.request_count, sizeof *entry->tickets);
    entry->results = memory_zeroed(command.request_count, sizeof *entry->results);
    return entry;
}

/* Starts a few commands, so that the first jobs run while later lines are still being parsed.
 * Returns whether there may be more to start. */
static bool fill_window(Runner *runner)
{
    for (Entry *entry; (entry = list_pop(&runner->unblocked));)
        submit(runner, entry);
    for (int i = 0; i < STARTED_PER_TURN; i++) {
        if (runner->held ? runner->window.count > 0
                         : runner->feed_ended || runner->window.count >= WINDOW)
            return false;
        Entry *entry = runner->held ? runner->held : next_entry(runner);
        runner->held = entry && !runner->held && rewrites_a_file(runner, entry) ? entry : NULL;
        if (entry && !runner->held)
            start(runner, entry);
    }
    return true;
}

static void cancel_all(Runner *runner)
{
    LIST_FOR_EACH (link, &runner->window) {
        const Entry *entry = link->item;
        for (size_t i = 0; entry->pending && i < entry->command.request_count; i++)
            scd_cancel(runner->client, entry->tickets[i].id);
    }
    for (scd_result *result; (result = scd_wait_result(runner->client));)
        scd_result_free(result);
    while (runner->window.count)
        entry_free(list_first(&runner->window));
    if (runner->held)
        entry_free(runner->held);
}

Tally runner_run(scd_client *client, const Feed *feed)
{
    Runner runner = {.client = client, .feed = feed, .progress = progress_start(feed->total)};
    uint64_t start_time = clock_microseconds();

    interrupt_catch();
    scd_scope_open(client);
    progress_update(&runner.progress, 0, 0);
    while (!interrupt_happened()) {
        bool has_more = fill_window(&runner);
        if (runner.feed_ended && !runner.window.count)
            break;
        scd_result *result = scd_next_result(client);
        if (result)
            take_result(&runner, result);
        else if (!has_more)
            session_wait_beside(client, -1, 200);
    }
    if (interrupt_happened())
        cancel_all(&runner);
    scd_scope_close(client);
    interrupt_release();
    /* Asked only now, or a signal in the last moment would be lost and --watch would go on. */
    if (interrupt_happened())
        runner.tally.exit_code = EXIT_INTERRUPTED;
    progress_erase(&runner.progress);
    writers_free(&runner.writers);
    runner.tally.microseconds = clock_microseconds() - start_time;
    return runner.tally;
}

void tally_describe(const Tally *tally, Buffer *text)
{
    buffer_printf(text, "%zu compiled, ", tally->compiled);
    if (tally->remote)
        buffer_printf(text, "%zu on the farm, ", tally->remote);
    buffer_printf(text, "%zu reused", tally->reused);
    if (tally->remote_hits)
        buffer_printf(text, " (%zu from the shared cache)", tally->remote_hits);
    buffer_printf(text, ", %zu failed", tally->failed);
}

void tally_print(const Tally *tally)
{
    size_t total = tally->compiled + tally->remote + tally->reused + tally->failed;
    Buffer counts = {};

    tally_describe(tally, &counts);
    fprintf(stderr, "%s%zu job%s: %s in %.2f s\n",
            tally->exit_code == EXIT_INTERRUPTED ? "interrupted after " : "", total,
            total == 1 ? "" : "s", counts.data, (double)tally->microseconds / 1e6);
    buffer_free(&counts);
}

int runner_run_alone(scd_client *client, Command *command)
{
    scd_result **results = memory_zeroed(command->request_count, sizeof *results);

    /* Ctrl-C needs no handling while we wait: the daemon cancels a closed connection's jobs. */
    for (size_t i = 0; i < command->request_count; i++)
        scd_submit(client, command->requests[i], &results[i]);
    for (scd_result *result; (result = scd_wait_result(client));) {
        *(scd_result **)scd_result_tag(result) = result;
        /* A build may run thousands of us. */
        if (result->warning && result->warning_is_new)
            print_warning(result);
    }
    if (command->request_count) {
        interrupt_catch();
        command->finish(command, results);
        interrupt_release();
    }
    report_print(&command->report);

    int exit_code = interrupt_happened() ? EXIT_INTERRUPTED : command->report.exit_code;
    free_results(results, command->request_count);
    free(results);
    command_free(command);
    return exit_code;
}
