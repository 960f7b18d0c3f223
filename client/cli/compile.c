/* The compile and convert commands. They differ only in their flags. */

#include <cjson/cJSON.h>
#include <string.h>
#include <unistd.h>

#include "client/cli/dxc.h"
#include "client/cli/flags.h"
#include "client/cli/pass_version.h"
#include "client/request.h"
#include "support/file.h"
#include "support/table.h"

typedef enum {
    SET_OUTPUT,
    SET_TARGET,
    SET_FORMAT,
    SET_REFLECTION,
    SET_DEPFILE,
    SET_TOOLCHAIN,
    ADD_DEFINE,
    ADD_INCLUDE_DIR,
    ADD_OPTION,
    ADD_EXTRA_OUTPUT,
    NO_CACHE,
    VERIFY,
    EXPLAIN,
} Action;

#define SHARED_FLAGS                                                                               \
    {"-o", "FILE", "the output; - for standard output", SET_OUTPUT, NULL, NULL},                   \
        {"--from",   "FORMAT", "the input's format, where its contents and name do not tell",      \
         SET_FORMAT, NULL,     NULL},                                                              \
        {"--reflect", "FILE", "also write reflection as JSON", SET_REFLECTION, NULL, NULL},        \
        {"--also",         "NAME=FILE", "also write another output, such as pdb",                  \
         ADD_EXTRA_OUTPUT, NULL,        NULL},                                                     \
        {"--depfile", "FILE", "also write the files read, for make or ninja",                      \
         SET_DEPFILE, NULL,   NULL},                                                               \
        {"--toolchain", "NAME", "a compiler that the config names", SET_TOOLCHAIN, NULL, NULL},    \
        {"--no-cache", NULL, "really compile", NO_CACHE, NULL, NULL},                              \
        {"--verify", NULL, "compile again under another heap layout, and compare",                 \
         VERIFY,     NULL, NULL},                                                                  \
    {                                                                                              \
        "--explain", NULL, "say why the job was compiled or reused", EXPLAIN, NULL, NULL           \
    }

static const Flag compile_flags[] = {
    {"--target", "FORMAT", "spirv, dxil, msl, hlsl, glsl or essl (by OUT's extension, else spirv)",
     SET_TARGET, NULL, NULL},
    {"--stage", "STAGE", "vertex, fragment, compute, ... (by SRC's extension)", ADD_OPTION, "stage",
     NULL},
    {"--entry", "NAME", "for HLSL: the entry point (main)", ADD_OPTION, "entry", NULL},
    {"--profile", "PROFILE", "for HLSL: ps_6_0, lib_6_3, ...", ADD_OPTION, "profile", NULL},
    {"--target-env", "ENV", "vulkan1.0 to vulkan1.3, or opengl", ADD_OPTION, "target-env", NULL},
    {"-D", "NAME[=VALUE]", "define a macro", ADD_DEFINE, NULL, NULL},
    {"-I", "DIR", "search here for includes", ADD_INCLUDE_DIR, NULL, NULL},
    {"-O", NULL, "optimize for speed", ADD_OPTION, "optimize", "performance"},
    {"-Os", NULL, "optimize for size", ADD_OPTION, "optimize", "size"},
    {"-O0", NULL, "do not optimize", ADD_OPTION, "optimize", "none"},
    {"-g", NULL, "include debug information", ADD_OPTION, "debug", "true"},
    SHARED_FLAGS,
    {},
};

static const Flag convert_flags[] = {
    {"--to", "FORMAT",
     "dxil, spirv, spirv-asm, msl, hlsl, glsl, essl or reflection (by OUT's extension)", SET_TARGET,
     NULL, NULL},
    {"-O", NULL, "optimize the SPIR-V for speed", ADD_OPTION, "spirv-opt", "-O"},
    {"-Os", NULL, "optimize the SPIR-V for size", ADD_OPTION, "spirv-opt", "-Os"},
    SHARED_FLAGS,
    {},
};

#define OPTIONS_NOTE "Any option that `shaderc-cli passes` lists can be given as --NAME [VALUE]."

typedef struct {
    char *output, *depfile;
    StringList extra_names, extra_paths;
    bool in_place; /* the main output may replace the source */
} Plan;

static void plan_free(void *state)
{
    Plan *plan = state;

    free(plan->output);
    free(plan->depfile);
    string_list_free(&plan->extra_names);
    string_list_free(&plan->extra_paths);
    free(plan);
}

/* Includes are known only after compiling. */
static bool check_inputs_survive(Command *command, const scd_result *result)
{
    const Plan *plan = command->state;
    const char *input;

    for (size_t i = 0; i < command->outputs.count; i++) {
        const char *output = command->outputs.items[i];
        uint64_t stamp = output_is_file(output) ? file_stamp(output) : 0;
        size_t first = plan->in_place && strcmp(output, plan->output) == 0;

        for (size_t j = first; stamp && (input = scd_result_read_path(result, j)); j++)
            if (file_stamp(input) == stamp)
                return report_error(&command->report, EXIT_USAGE, "the output '%s' is %s", output,
                                    j ? "included by the source" : "the source");
    }
    return true;
}

static void finish(Command *command, scd_result *const *results)
{
    const Plan *plan = command->state;
    Report *report = &command->report;
    Buffer depfile = {};
    bool ok = report_result(report, results[0]) && check_inputs_survive(command, results[0]);

    if (ok && plan->depfile)
        ok = depfile_append(&depfile, plan->output, results[0], report) &&
             report_write_file(report, plan->depfile, buffer_bytes(&depfile));
    for (size_t i = 0; ok && i < plan->extra_names.count; i++) {
        Bytes extra = output_bytes(results[0], plan->extra_names.items[i]);
        ok = extra.data
                 ? report_write_file(report, plan->extra_paths.items[i], extra)
                 : report_error(report, EXIT_COMPILE_ERROR, "the compiler gave no '%s' output",
                                plan->extra_names.items[i]);
    }
    /* Last, so that a build tool never takes a half-done command for a finished one. */
    if (ok)
        report_write_file(report, plan->output, output_bytes(results[0], OUTPUT_OBJECT));
    buffer_free(&depfile);
}

static void add_extra_output(Command *command, Bytes name, const char *path)
{
    Plan *plan = command->state;

    string_list_adopt(&plan->extra_names, bytes_to_string(name));
    string_list_add(&plan->extra_paths, path);
    string_list_add(&command->outputs, path);
    scd_request_add_output(command->requests[0],
                           plan->extra_names.items[plan->extra_names.count - 1]);
}

static void apply(Command *command, const Flag *flag, const char *value)
{
    scd_request *request = command->requests[0];
    Plan *plan = command->state;

    switch ((Action)flag->action) {
    case SET_OUTPUT:
        string_replace(&plan->output, value);
        break;
    case SET_DEPFILE:
        string_replace(&plan->depfile, value);
        break;
    case SET_TARGET:
        request->fields.to = request_parse_format(request, value);
        break;
    case SET_FORMAT:
        scd_request_set_format(request, value);
        break;
    case SET_REFLECTION:
        add_extra_output(command, bytes_of_string(OUTPUT_REFLECTION), value);
        break;
    case ADD_EXTRA_OUTPUT:
        if (strchr(value, '='))
            add_extra_output(command, (Bytes){value, strcspn(value, "=")}, strchr(value, '=') + 1);
        else
            report_error(&command->report, EXIT_USAGE, "--also takes NAME=FILE, not '%s'", value);
        break;
    case SET_TOOLCHAIN:
        scd_request_set_toolchain(request, value);
        break;
    case ADD_DEFINE:
        scd_request_add_define(request, value);
        break;
    case ADD_INCLUDE_DIR:
        scd_request_add_include_dir(request, value);
        break;
    case ADD_OPTION:
        scd_request_add_option(request, flag->option,
                               flag->option_value ? flag->option_value : value);
        break;
    case NO_CACHE:
    case VERIFY:
    case EXPLAIN:
        scd_request_add_flags(request, flag->action == NO_CACHE ? SCD_NO_CACHE
                                       : flag->action == VERIFY ? SCD_VERIFY
                                                                : SCD_EXPLAIN);
        break;
    }
}

/* Returns "flag", "text" or "list"; NULL when no pass has such an option. */
static const char *option_kind(const cJSON *description, const char *name)
{
    const cJSON *pass, *option;

    cJSON_ArrayForEach (pass, cJSON_GetObjectItemCaseSensitive(description, "passes"))
        cJSON_ArrayForEach (option, cJSON_GetObjectItemCaseSensitive(pass, "options"))
            if (json_string(option, "name") && strcmp(json_string(option, "name"), name) == 0)
                return json_string(option, "kind");
    return NULL;
}

/* Only the daemon knows whether a pass's option takes the next word as its value. */
static void add_pass_option(scd_client *client, FlagReader *reader, const char *word,
                            scd_request *request)
{
    const cJSON *description = word[1] == '-' ? described_passes(client, reader->report) : NULL;
    const char *equals = strchr(word, '=');
    char *name = bytes_to_string(bytes_skip((Bytes){word, strcspn(word, "=")}, 2));
    const char *kind = option_kind(description, name);

    if (!kind && !flags_stopped(reader))
        flags_refuse(reader, word);
    else if (!kind)
        report_raise(reader->report, EXIT_USAGE);
    else if (equals || strcmp(kind, "flag") == 0)
        scd_request_add_option(request, name, equals ? equals + 1 : "true");
    else if (reader->next < reader->words->count)
        scd_request_add_option(request, name, reader->words->items[reader->next++]);
    else
        report_error(reader->report, EXIT_USAGE, "%s needs its value", word);
    free(name);
}

static bool read_standard_input(scd_request *request, Report *report)
{
    int error = file_read_descriptor(STDIN_FILENO, LIMIT_FILE_BYTES, &request->source);

    request->has_source = true;
    string_replace(&request->fields.path, "<stdin>");
    return !error || report_error(report, EXIT_COMPILE_ERROR, "cannot read standard input: %s",
                                  strerror(error));
}

static bool check_outputs_differ(const StringList *outputs, Report *report)
{
    Table seen = {};
    bool ok = true;

    for (size_t i = 0; ok && outputs->count > 1 && i < outputs->count; i++) {
        char *identity = path_identity(outputs->items[i]);
        if (output_is_file(outputs->items[i]) && table_put(&seen, bytes_of_string(identity), &seen))
            ok = report_error(report, EXIT_USAGE, "'%s' would be written twice", outputs->items[i]);
        free(identity);
    }
    table_free(&seen, NULL);
    return ok;
}

static bool complete(Command *command, Format usual_target)
{
    scd_request *request = command->requests[0];
    Plan *plan = command->state;
    Report *report = &command->report;

    if (request->problem)
        return report_error(report, EXIT_USAGE, "%s", request->problem);
    if (!request->fields.path[0])
        return report_error(report, EXIT_USAGE, "no input file; see --help");
    if (!request->fields.to && plan->output)
        request->fields.to = format_from_path(plan->output);
    if (!request->fields.to)
        request->fields.to = usual_target;
    if (!request->fields.to)
        return report_error(report, EXIT_USAGE, "no format to convert to; add --to FORMAT");
    if (!plan->output && (format_is_binary(request->fields.to) || plan->depfile))
        return report_error(report, EXIT_USAGE, "no output file; add -o FILE");
    if (!plan->output)
        plan->output = string_copy("-");
    string_list_add(&command->outputs, plan->output);
    if (plan->depfile)
        string_list_add(&command->outputs, plan->depfile);
    if (!check_outputs_differ(&command->outputs, report) ||
        !dxc_check_files_are_written(request, "-o, --depfile or --also NAME=FILE", report))
        return false;
    /* Only `convert`, which has no usual target, may work in place. */
    plan->in_place = !usual_target;
    return strcmp(request->fields.path, "-") != 0 || read_standard_input(request, report);
}

static void parse(scd_client *client, FlagReader *reader, Format usual_target, Command *command)
{
    scd_request *request = scd_request_new("", "spirv");
    const Flag *flag;
    const char *value;

    request->fields.to = FORMAT_UNKNOWN;
    command_add_request(command, request);
    command->finish = finish;
    command->state = memory_zeroed(1, sizeof(Plan));
    command->free_state = plan_free;
    for (WordKind kind; (kind = flags_next(reader, &flag, &value)) != WORD_END;) {
        if (kind == WORD_FLAG)
            apply(command, flag, value);
        else if (kind == WORD_UNKNOWN)
            add_pass_option(client, reader, value, request);
        else if (request->fields.path[0])
            report_error(reader->report, EXIT_USAGE, "a second input, '%s'; `batch` takes many",
                         value);
        else
            string_replace(&request->fields.path, value);
    }
    if (flags_stopped(reader) || !complete(command, usual_target))
        scd_request_free(command->requests[--command->request_count]);
}

void compile_parse(scd_client *client, const StringList *arguments, Command *command)
{
    FlagReader reader = {
        .usage = "Usage: shaderc-cli compile SRC -o OUT [OPTIONS]\n"
                 "Compiles GLSL with shaderc, or HLSL with DXC. " OPTIONS_NOTE,
        .flags = compile_flags,
        .words = arguments,
        .report = &command->report,
    };

    parse(client, &reader, FORMAT_SPIRV, command);
}

void convert_parse(scd_client *client, const StringList *arguments, Command *command)
{
    FlagReader reader = {
        .usage = "Usage: shaderc-cli convert IN --to FORMAT -o OUT [OPTIONS]\n"
                 "Converts SPIR-V, DXBC or DXIL. " OPTIONS_NOTE,
        .flags = convert_flags,
        .words = arguments,
        .report = &command->report,
    };

    parse(client, &reader, FORMAT_UNKNOWN, command);
}
