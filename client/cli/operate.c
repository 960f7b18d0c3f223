/* The commands that ask the daemon something: status, passes, cache, reload and stop. */

#include <string.h>
#include <unistd.h>

#include "client/cli/flags.h"
#include "client/cli/interrupt.h"
#include "client/cli/pass_version.h"
#include "client/cli/runner.h"
#include "client/cli/subcommands.h"
#include "protocol/frame.h"
#include "support/clock.h"
#include "support/utf8.h"

enum {
    AS_JSON = 1,
    WATCH = 2,
};

static const Flag json_flags[] = {{"--json", NULL, "print JSON", AS_JSON, NULL, NULL}, {}};

static const Flag none[] = {{}};

typedef void Renderer(const cJSON *answer, Buffer *text);

static const cJSON *member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static double number(const cJSON *object, const char *name)
{
    return cJSON_GetNumberValue(member(object, name));
}

static const char *text_of(const cJSON *object, const char *name)
{
    return json_string(object, name) ? json_string(object, name) : "";
}

static void render_redis(const cJSON *redis, Buffer *text)
{
    buffer_printf(
        text, "%s: %s%s; %.0f hits, %.0f misses, %.0f writes; %.0f jobs sent, %.0f taken\n",
        text_of(redis, "server"), json_flag(redis, "connected") ? "connected" : "NOT connected",
        json_flag(redis, "read_only") ? ", read-only" : "", number(redis, "hits"),
        number(redis, "misses"), number(redis, "writes"), number(redis, "jobs_sent"),
        number(redis, "jobs_taken"));
    if (json_string(redis, "trouble"))
        buffer_printf(text, "warning: %s\n", json_string(redis, "trouble"));
}

static void render_status(const cJSON *status, Buffer *text)
{
    const cJSON *jobs = member(status, "jobs"), *job;

    buffer_printf(text, "shadercd %s, pid %.0f, up %.0f s, at %s\n", text_of(status, "version"),
                  number(status, "pid"), number(status, "uptime_seconds"),
                  text_of(status, "socket"));
    buffer_printf(text, "%.0f workers, %.0f warm templates, %.0f connections, sandbox %s\n",
                  number(status, "workers"), number(status, "templates"),
                  number(status, "connections"), json_flag(status, "sandbox") ? "on" : "OFF");
    buffer_append_string(text, "jobs: ");
    tally_describe(&(Tally){.compiled = json_count(jobs, "compiled"),
                            .remote = json_count(jobs, "remote"),
                            .reused = json_count(jobs, "reused"),
                            .failed = json_count(jobs, "failed"),
                            .remote_hits = json_count(jobs, "remote_hits")},
                   text);
    buffer_printf(text, ", %.0f waiting\n", number(jobs, "waiting"));
    if (member(status, "redis"))
        render_redis(member(status, "redis"), text);
    cJSON_ArrayForEach (job, member(status, "running")) {
        buffer_printf(text, "  %7.1f s  %s  pid %.0f  ", number(job, "seconds"),
                      text_of(job, "tenant"), number(job, "client_pid"));
        utf8_append_escaped(text, bytes_of_string(text_of(job, "path")));
        buffer_append_string(text, "\n");
    }
}

static void render_passes(const cJSON *answer, Buffer *text)
{
    const cJSON *pass, *option;

    cJSON_ArrayForEach (pass, member(answer, "passes")) {
        buffer_printf(text, "%s (%s to %s): %s\n  %s\n", text_of(pass, "name"),
                      text_of(pass, "from"), text_of(pass, "to"), text_of(pass, "summary"),
                      text_of(pass, "version"));
        cJSON_ArrayForEach (option, member(pass, "options")) {
            bool is_flag = strcmp(text_of(option, "kind"), "flag") == 0;
            const char *choices = json_string(option, "choices");
            buffer_printf(text, "    --%s%s%s: %s\n", text_of(option, "name"), is_flag ? "" : " ",
                          is_flag   ? ""
                          : choices ? choices
                                    : "VALUE",
                          text_of(option, "help"));
        }
        if (json_string(pass, "outputs"))
            buffer_printf(text, "    more outputs: %s\n", json_string(pass, "outputs"));
    }
}

static void render_cache(const cJSON *cache, Buffer *text)
{
    const double mebibyte = 1 << 20;

    if (!json_flag(cache, "enabled"))
        buffer_append_string(text, "the cache is off\n");
    else if (!json_flag(cache, "usable"))
        buffer_printf(text, "the cache in %s cannot be opened, so every job is compiled\n",
                      text_of(cache, "directory"));
    else
        buffer_printf(text, "%.0f entries, %.1f of %.0f MiB, in %s\n", number(cache, "entries"),
                      number(cache, "bytes") / mebibyte, number(cache, "limit_bytes") / mebibyte,
                      text_of(cache, "directory"));
}

static void render_stop(const cJSON *answer, Buffer *text)
{
    if (!answer)
        buffer_append_string(text, "no daemon was running\n");
}

static void render_reload(const cJSON *answer, Buffer *text)
{
    buffer_append_string(text, "reloaded\n");
}

static void ask(scd_client *client, const char *command, Renderer *render, bool as_json,
                Report *report)
{
    cJSON *answer = ask_daemon(client, command, report);

    if (answer && as_json) {
        char *text = cJSON_Print(answer);
        buffer_printf(&report->out, "%s\n", text);
        cJSON_free(text);
    } else if (!report->exit_code) {
        render(answer, &report->out);
    }
    cJSON_Delete(answer);
}

static int print_and_end(Report *report)
{
    report_print(report);
    return report->exit_code;
}

static int run_plain(scd_client *client, FlagReader reader, const char *command, Renderer *render)
{
    Report report = {};
    unsigned chosen = 0;

    reader.report = &report;
    if (flags_read_simple(&reader, &chosen, NULL))
        ask(client, command, render, chosen & AS_JSON, &report);
    return print_and_end(&report);
}

/* Redraws on a terminal, and prints one report after another elsewhere. */
static void watch_status(scd_client *client, bool as_json, Report *report)
{
    enum {
        PERIOD_MILLISECONDS = 500
    };

    for (interrupt_catch(); !report->exit_code && !interrupt_happened();
         clock_sleep(PERIOD_MILLISECONDS)) {
        if (isatty(STDOUT_FILENO))
            buffer_append_string(&report->out, "\033[H\033[J");
        ask(client, "status", render_status, as_json, report);
        report_print(report);
    }
}

int status_main(scd_client *client, const StringList *arguments)
{
    static const Flag flags[] = {
        {"--json", NULL, "print JSON", AS_JSON, NULL, NULL},
        {"--watch", NULL, "keep it live until Ctrl-C", WATCH, NULL, NULL},
        {},
    };
    Report report = {};
    FlagReader reader = {
        .usage = "Usage: shaderc-cli status [--json] [--watch]\nShows the daemon's counters, and "
                 "who is running what.",
        .flags = flags,
        .words = arguments,
        .report = &report,
    };
    unsigned chosen = 0;

    if (!flags_read_simple(&reader, &chosen, NULL))
        return print_and_end(&report);
    if (chosen & WATCH)
        watch_status(client, chosen & AS_JSON, &report);
    else
        ask(client, "status", render_status, chosen & AS_JSON, &report);
    return print_and_end(&report);
}

int passes_main(scd_client *client, const StringList *arguments)
{
    const char *usage = "Usage: shaderc-cli passes [--json]\nLists the passes, with their "
                        "compilers' versions and their options.";

    return run_plain(client, (FlagReader){.usage = usage, .flags = json_flags, .words = arguments},
                     "passes", render_passes);
}

int stop_main(scd_client *client, const StringList *arguments)
{

    const char *usage = "Usage: shaderc-cli stop\nStops the daemon, and waits until its running "
                        "jobs have finished.";

    return run_plain(client, (FlagReader){.usage = usage, .flags = none, .words = arguments},
                     "stop", render_stop);
}

int reload_main(scd_client *client, const StringList *arguments)
{
    const char *usage = "Usage: shaderc-cli reload\nHas the daemon read its config and load its "
                        "compilers again, as SIGHUP does.";

    return run_plain(client, (FlagReader){.usage = usage, .flags = none, .words = arguments},
                     "reload", render_reload);
}

int cache_main(scd_client *client, const StringList *arguments)
{
    Report report = {};
    FlagReader reader = {
        .usage =
            "Usage: shaderc-cli cache stats|clear [--json]\nShows the cache's size, or empties it.",
        .flags = json_flags,
        .words = arguments,
        .report = &report,
    };
    const char *verb = NULL;
    unsigned chosen = 0;

    if (!flags_read_simple(&reader, &chosen, &verb))
        return print_and_end(&report);
    if (!verb || strcmp(verb, "stats") == 0)
        ask(client, "cache-stats", render_cache, chosen & AS_JSON, &report);
    else if (strcmp(verb, "clear") == 0)
        ask(client, "cache-clear", render_cache, chosen & AS_JSON, &report);
    else
        report_error(&report, EXIT_USAGE, "cache takes stats or clear, not '%s'", verb);
    return print_and_end(&report);
}
