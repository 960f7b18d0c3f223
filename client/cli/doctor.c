/* The doctor command: tries each thing that a build relies on, and says how to mend what fails. */

#include <string.h>

#include "client/cli/flags.h"
#include "client/cli/pass_version.h"
#include "client/cli/subcommands.h"
#include "protocol/frame.h"

typedef enum {
    FINE,
    NOTE,
    PROBLEM
} Verdict;

PRINTF_LIKE(4, 5)
static void say(Report *report, Verdict verdict, const char *subject, const char *format, ...)
{
    static const char *const labels[] = {[FINE] = "ok", [NOTE] = "note", [PROBLEM] = "PROBLEM"};
    va_list arguments;

    buffer_printf(&report->out, "%-8s %-8s ", labels[verdict], subject);
    va_start(arguments, format);
    buffer_vprintf(&report->out, format, arguments);
    va_end(arguments);
    buffer_append_string(&report->out, "\n");
    if (verdict == PROBLEM)
        report_raise(report, EXIT_COMPILE_ERROR);
}

static void check_tenants_sockets(const cJSON *status, Report *report)
{
    const cJSON *path;

    cJSON_ArrayForEach (path, cJSON_GetObjectItemCaseSensitive(status, "lost_sockets"))
        if (cJSON_IsString(path))
            say(report, PROBLEM, "socket",
                "%s was removed or replaced, so its tenants cannot connect; run shaderc-cli reload",
                path->valuestring);
}

static void check_sandbox(const cJSON *status, Report *report)
{
    if (!json_flag(status, "sandbox"))
        say(report, PROBLEM, "sandbox",
            "off, so a shader that takes the compiler over has the daemon's rights; remove "
            "'sandbox: false' from the config");
    else if (SYSTEM_IS_WINDOWS)
        say(report, FINE, "sandbox", "a job object, and a restricted token of low integrity");
    else if (json_count(status, "landlock"))
        say(report, FINE, "sandbox", "seccomp, and Landlock version %u",
            (unsigned)json_count(status, "landlock"));
    else
        say(report, NOTE, "sandbox",
            "seccomp alone; for a second layer, boot Linux 5.13 or later with landlock in lsm=");
}

static void check_compiler(scd_client *client, const char *kind, const char *toolchain,
                           bool is_expected, Report *report)
{
    bool is_dxc = strcmp(kind, "dxc") == 0;
    const char *source =
        is_dxc ? "[numthreads(1, 1, 1)] void main() {}\n" : "#version 450\nvoid main() {}\n";
    scd_request *request =
        scd_request_new(is_dxc ? "doctor.hlsl" : "doctor.glsl", is_dxc ? "dxil" : "spirv");

    scd_request_set_source(request, source, strlen(source));
    scd_request_add_option(request, "stage", "compute");
    scd_request_set_toolchain(request, toolchain);
    scd_request_add_flags(request, SCD_NO_CACHE);

    scd_result *result = scd_compile(client, request);
    char *version =
        toolchain ? NULL : pass_version(client, is_dxc ? "hlsl-dxil" : "glsl-spirv", report);
    if (scd_result_status(result) == SCD_OK)
        say(report, FINE, kind, "compiles, with %s", toolchain ? toolchain : version);
    else
        say(report, is_expected ? PROBLEM : NOTE, kind, "%s%s", scd_result_diagnostics(result),
            scd_result_message(result));
    free(version);
    scd_result_free(result);
    scd_request_free(request);
}

static void check_compilers(scd_client *client, const cJSON *status, Report *report)
{
    const cJSON *toolchain;

    cJSON_ArrayForEach (toolchain, cJSON_GetObjectItemCaseSensitive(status, "toolchains")) {
        const char *kind = json_string(toolchain, "kind");
        /* A team that writes only GLSL need not have DXC. */
        if (kind)
            check_compiler(client, kind, json_string(toolchain, "name"),
                           json_string(toolchain, "path") || strcmp(kind, "dxc") != 0, report);
    }
}

static void check_cache(scd_client *client, Report *report)
{
    cJSON *cache = ask_daemon(client, "cache-stats", report);
    const char *directory = json_string(cache, "directory");

    if (!directory)
        say(report, PROBLEM, "cache",
            "it has no directory; set HOME, SHADERCD_CACHE_DIR or cache.directory");
    else if (!json_flag(cache, "enabled"))
        say(report, NOTE, "cache",
            "off, so every job is compiled; remove 'cache.enabled: false' to reuse results");
    else if (!json_flag(cache, "usable"))
        say(report, PROBLEM, "cache",
            "cannot be kept in %s; give the daemon room and the right to write there, or set "
            "SHADERCD_CACHE_DIR",
            directory);
    else
        say(report, FINE, "cache", "%llu entries in %s",
            (unsigned long long)json_count(cache, "entries"), directory);
    cJSON_Delete(cache);
}

static void check_redis(const cJSON *redis, Report *report)
{
    if (json_string(redis, "trouble"))
        say(report, PROBLEM, "redis", "%s", json_string(redis, "trouble"));
    else if (json_flag(redis, "connected"))
        say(report, FINE, "redis", "%s answers", json_string(redis, "server"));
    else if (redis)
        say(report, NOTE, "redis", "%s has yet to answer", json_string(redis, "server"));
}

static void examine(scd_client *client, Report *report)
{
    scd_result *result = scd_command(client, "status");
    Bytes text = output_bytes(result, "object");
    cJSON *status = cJSON_ParseWithLength(text.data, text.size);

    if (json_string(status, "socket")) {
        say(report, FINE, "socket", "the daemon (pid %llu) answers at %s",
            (unsigned long long)json_count(status, "pid"), json_string(status, "socket"));
        check_tenants_sockets(status, report);
        check_sandbox(status, report);
        check_compilers(client, status, report);
        check_cache(client, report);
        check_redis(cJSON_GetObjectItemCaseSensitive(status, "redis"), report);
    } else {
        say(report, PROBLEM, "socket",
            "%s; check SHADERCD_SOCKET and SHADERCD_CONFIG, or run shadercd by hand to see it "
            "start",
            scd_result_message(result));
        report_raise(report, EXIT_NO_DAEMON);
    }
    cJSON_Delete(status);
    scd_result_free(result);
}

int doctor_main(scd_client *client, const StringList *arguments)
{
    static const Flag none[] = {{}};
    Report report = {};
    FlagReader reader = {
        .usage = "Usage: shaderc-cli doctor\nChecks the socket, the sandbox, the compilers and the "
                 "cache.",
        .flags = none,
        .words = arguments,
        .report = &report,
    };
    unsigned chosen = 0;

    if (flags_read_simple(&reader, &chosen, NULL))
        examine(client, &report);
    report_print(&report);
    return report.exit_code;
}
