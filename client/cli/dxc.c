/* dxc's own command line. The library checks the options that it knows; this checks those that only
 * the program knows, in the program's words. */
#include "client/cli/dxc.h"

#include <string.h>

#include "client/cli/pass_version.h"
#include "client/cli/response_file.h"
#include "client/request.h"
#include "support/file.h"

/* Options that name a file to write, and the output that fills it where that is not the object. */
static const struct {
    DxcRole role;
    const char *output;
} file_options[] = {
    {DXC_OBJECT_FILE, NULL},
    {DXC_ASSEMBLY_FILE, NULL},
    {DXC_HEADER_FILE, NULL},
    {DXC_ERRORS_FILE, NULL},
    {DXC_DEBUG_FILE, "pdb"},
    {DXC_HASH_FILE, "hash"},
    {DXC_PRIVATE_FILE, "private"},
    {DXC_REFLECTION_FILE, "dxc-reflection"},
    {DXC_ROOT_SIGNATURE_FILE, "root-signature"},
};

static const DxcRole ignored_when_preprocessing[] = {
    DXC_HEADER_FILE,     DXC_OBJECT_FILE,         DXC_NO_WARNINGS, DXC_ERRORS_FILE,
    DXC_REFLECTION_FILE, DXC_ROOT_SIGNATURE_FILE, DXC_HASH_FILE,
};

static const char *const source_options[] = {
    "H", "Vi", "M", "MD", "MF", "ast-dump", "ast-dump-implicit", NULL};
static const char *const compile_options[] = {"all-resources-bound",
                                              "all_resources_bound",
                                              "Gfa",
                                              "Gfp",
                                              "fcgl",
                                              "Zi",
                                              "Zpc",
                                              "Zpr",
                                              "D",
                                              "Od",
                                              "E",
                                              "T",
                                              "force-rootsig-ver",
                                              "force_rootsig_ver",
                                              NULL};

PRINTF_LIKE(2, 3) static bool refuse(Report *report, const char *format, ...)
{
    va_list arguments;

    buffer_append_string(&report->err, DXC_FAILED);
    va_start(arguments, format);
    buffer_vprintf(&report->err, format, arguments);
    va_end(arguments);
    buffer_append_string(&report->err, "\n");
    report_raise(report, EXIT_COMPILE_ERROR);
    return false;
}

static const DxcArgument *first_with_role(const DxcLine *line, DxcRole role)
{
    for (size_t index = 0; index < line->count; index++) {
        if (line->arguments[index].option->role == role)
            return &line->arguments[index];
    }
    return NULL;
}

static bool has_any(const DxcLine *line, const char *const *names)
{
    for (; *names; names++) {
        for (size_t index = 0; index < line->count; index++) {
            if (strcmp(line->arguments[index].option->name, *names) == 0)
                return true;
        }
    }
    return false;
}

static const char *find_fault(const DxcPlan *plan)
{
    const DxcLine *line = &plan->line;
    const char *const *last = line->last;

    if (!last[DXC_INPUT])
        return "Required input file argument is missing. use -help to get more information.";
    if (last[DXC_VARIABLE] && !last[DXC_HEADER_FILE])
        return "Cannot specify a header variable name when not writing a header.";
    if (last[DXC_DUMP_BINARY] && has_any(line, source_options))
        return "Cannot perform actions related to sources from a binary file.";
    if (last[DXC_DUMP_BINARY] && has_any(line, compile_options))
        return "Cannot specify compilation options when reading a binary file.";
    if (!last[DXC_PROFILE] && !last[DXC_DUMP_BINARY] && !last[DXC_RECOMPILE] &&
        plan->action != DXC_ACTION_PREPROCESS)
        return "Target profile argument is missing";
    return NULL;
}

static bool check_line(const DxcPlan *plan, Report *report)
{
    const DxcLine *line = &plan->line;
    const DxcArgument *unserved = first_with_role(line, DXC_UNSERVED);
    const char *fault = find_fault(plan);
    const char *validator = getenv("DXC_DXIL_DLL_PATH");
    /* Otherwise the library is the judge of a flag that we do not know: it may be newer. */
    bool is_unseen = fault || line->last[DXC_DUMP_BINARY] || line->last[DXC_RECOMPILE];

    if (unserved)
        return report_error(report, EXIT_USAGE,
                            "dxc's -%s is not supported; docs/hlsl.md says what to use instead",
                            unserved->option->name);
    if (validator && *validator)
        return report_error(report, EXIT_USAGE,
                            "DXC_DXIL_DLL_PATH is not supported; unset it, or validate with dxv");
    if (line->incomplete)
        return refuse(report, "Argument to '%s' is missing.", line->incomplete);
    if (is_unseen && line->last[DXC_UNKNOWN] && !line->last[DXC_ALLOW_UNKNOWN])
        return refuse(report, "Unknown argument: '%s'", first_with_role(line, DXC_UNKNOWN)->value);
    return !fault || refuse(report, "%s", fault);
}

/* Replaces what follows the last dot at or after `from`. */
static char *with_extension(const char *path, const char *from, const char *extension)
{
    const char *dot = strrchr(from, '.');

    return string_format("%.*s.%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path,
                         extension);
}

/* The old form is "-Po OUTPUT INPUT", where the input may also come first. */
static void plan_old_preprocessing(DxcPlan *plan)
{
    const DxcLine *line = &plan->line;
    const char *output = line->last[DXC_PREPROCESSED_FILE], *input = NULL;

    for (size_t index = 0; !line->last[DXC_PREPROCESSED_FILE] && index < line->count; index++) {
        const DxcArgument *argument = &line->arguments[index];

        if (argument->option->role != DXC_INPUT)
            continue;
        if (index > 0 && argument[-1].option->role == DXC_PREPROCESS_OLD)
            output = argument->value;
        else
            input = argument->value;
    }
    buffer_append_string(&plan->option_warnings, "warning: /Po is deprecated, please use /P");
    if (output && (input || line->last[DXC_PREPROCESSED_FILE])) {
        if (strcmp(output, plan->text_file) != 0)
            buffer_printf(&plan->option_warnings, " /Fi %s", output);
        string_replace(&plan->text_file, output);
        if (input)
            string_replace(&plan->input, input);
    }
    buffer_append_string(&plan->option_warnings, " instead.\n");
}

static void plan_files(DxcPlan *plan)
{
    const char *const *last = plan->line.last;
    const char *input = last[DXC_INPUT];
    bool is_preprocessing = plan->action == DXC_ACTION_PREPROCESS;

    plan->input = bytes_to_string(
        (Bytes){input, plan->action == DXC_ACTION_LINK ? strcspn(input, ";") : strlen(input)});
    if (is_preprocessing) {
        plan->text_file = with_extension(input, path_base_name(input), "i");
        if (!last[DXC_PREPROCESS])
            plan_old_preprocessing(plan);
        else if (last[DXC_PREPROCESSED_FILE])
            string_replace(&plan->text_file, last[DXC_PREPROCESSED_FILE]);
    } else if (last[DXC_DEPENDENCIES_FILE]) {
        plan->text_file = string_copy(last[DXC_DEPENDENCIES_FILE]);
    } else if (last[DXC_DEPENDENCIES_BESIDE]) {
        plan->text_file = with_extension(input, input, "d");
    }
    if (last[DXC_LEGACY_LAYOUT])
        buffer_append_string(&plan->option_warnings,
                             "warning: -no-legacy-cbuf-layout is no longer supported and will be "
                             "ignored. Future releases will not recognize it.\n");
    for (size_t index = 0; is_preprocessing && index < COUNT_OF(ignored_when_preprocessing);
         index++) {
        if (last[ignored_when_preprocessing[index]]) {
            buffer_append_string(&plan->option_warnings,
                                 "Warning: compiler options ignored with Preprocess.");
            break;
        }
    }
}

/* Moves an argument to where the daemon can reason about it, or leaves out one that only names a
 * file of ours. Jobs that differ in these alone can then share a result. */
static bool hoist(const DxcArgument *argument, scd_request *request)
{
    switch (argument->option->role) {
    case DXC_DEFINE:
        if (*argument->value)
            scd_request_add_define(request, argument->value);
        return true;
    case DXC_INCLUDE_DIR:
        scd_request_add_include_dir(request, argument->value);
        return true;
    case DXC_ENTRY:
        scd_request_add_option(request, "entry", *argument->value ? argument->value : "main");
        return true;
    case DXC_PROFILE:
        scd_request_add_option(request, "profile", argument->value);
        return true;
    case DXC_SPIRV:
    case DXC_OBJECT_FILE:
    case DXC_ERRORS_FILE:
    case DXC_HASH_FILE:
    case DXC_REFLECTION_FILE:
    case DXC_ROOT_SIGNATURE_FILE:
        return true;
    default:
        return false;
    }
}

static bool is_for_daemon(const DxcPlan *plan, size_t index)
{
    const DxcArgument *argument = &plan->line.arguments[index];

    /* Only the last input counts; an earlier one may be the value of a flag that we do not know. */
    if (argument->option->role == DXC_INPUT)
        return argument->value != plan->line.last[DXC_INPUT] && index > 0 &&
               argument[-1].option->role == DXC_UNKNOWN && plan->action != DXC_ACTION_LINK;
    if (argument->option->role == DXC_VERIFY_ROOT_SIGNATURE)
        return plan->action == DXC_ACTION_DUMP_BINARY;
    return !(argument->option->traits & DXC_COMMAND);
}

static void add_arguments(const DxcPlan *plan, scd_request *request)
{
    const DxcLine *line = &plan->line;
    const char *more_libraries = strchr(line->last[DXC_INPUT], ';');
    bool is_verbatim = (line->traits & DXC_VERBATIM) || line->last[DXC_UNKNOWN] ||
                       (line->last[DXC_SPIRV] && line->last[DXC_REFLECTION_FILE]);

    for (size_t index = 0; index < line->count; index++) {
        const DxcArgument *argument = &line->arguments[index];

        if (!is_for_daemon(plan, index) || (!is_verbatim && hoist(argument, request)))
            continue;
        for (size_t word = 0; word < argument->word_count; word++)
            scd_request_add_option(request, "dxc-argument", argument->words[word]);
    }
    /* With its semicolon in front, the list cannot be taken for a flag. */
    if (plan->action == DXC_ACTION_LINK && more_libraries)
        scd_request_add_option(request, "dxc-argument", more_libraries);
}

static void add_outputs(const DxcPlan *plan, scd_request *request, Command *command)
{
    const char *const *last = plan->line.last;
    bool is_dxil = !last[DXC_SPIRV];
    const struct {
        bool is_wanted;
        const char *name;
    } outputs[] = {
        {dxc_plan_disassembles(plan), "disassembly"},
        {last[DXC_SHOW_INCLUDES], "remarks"},
        {last[DXC_TIME_REPORT], "time-report"},
        {last[DXC_TIME_TRACE], "time-trace"},
        {is_dxil && last[DXC_EXTRACT_ROOT_SIGNATURE], "extracted-root-signature"},
        {is_dxil && plan->action != DXC_ACTION_COMPILE && last[DXC_OBJECT_FILE] &&
             !last[DXC_EXTRACT_ROOT_SIGNATURE],
         "edited"},
    };

    for (size_t index = 0; index < COUNT_OF(outputs); index++) {
        if (outputs[index].is_wanted)
            scd_request_add_output(request, outputs[index].name);
    }
    for (size_t index = 0; index < COUNT_OF(file_options); index++) {
        const char *path = last[file_options[index].role];

        if (path)
            string_list_add(&command->outputs, path);
        if (path && is_dxil && file_options[index].output)
            scd_request_add_output(request, file_options[index].output);
    }
    if (plan->text_file)
        string_list_add(&command->outputs, plan->text_file);
}

static bool is_unwritten_file(DxcRole role, const Request *request)
{
    for (size_t index = 0; index < COUNT_OF(file_options); index++) {
        const char *output = file_options[index].output;

        if (file_options[index].role == role)
            return !output || !string_list_has(&request->outputs, output);
    }
    return role == DXC_DEPENDENCIES_FILE || role == DXC_DEPENDENCIES_BESIDE ||
           role == DXC_PREPROCESSED_FILE;
}

bool dxc_check_files_are_written(const scd_request *request, const char *instead, Report *report)
{
    const Request *fields = &request->fields;
    StringList words = {};
    DxcLine line;
    bool ok = true;

    for (size_t index = 0; index < fields->option_count; index++) {
        if (strcmp(fields->options[index].name, "dxc-argument") == 0)
            string_list_add(&words, fields->options[index].value);
    }
    dxc_line_read(&line, &words);
    for (size_t index = 0; ok && index < line.count; index++) {
        const DxcOption *option = line.arguments[index].option;

        if (is_unwritten_file(option->role, fields))
            ok = report_error(report, EXIT_USAGE,
                              "the dxc argument -%s would write no file here; use %s", option->name,
                              instead);
    }
    dxc_line_free(&line);
    string_list_free(&words);
    return ok;
}

static void print_version(scd_client *client, Report *report)
{
    char *version = pass_version(client, "hlsl-dxil", report);

    /* The default toolchain's line names its library, or else says why there is none. */
    if (version) {
        version[strcspn(version, "\n")] = '\0';
        if (string_starts_with(version, "libdxcompiler"))
            buffer_printf(&report->out, "%s\n", version);
        else
            report_error(report, EXIT_USAGE, "%s", version);
    }
    free(version);
}

static void print_help(Buffer *text)
{
    static const char *const placeholders[] = {
        [DXC_FLAG] = "",
        [DXC_SEPARATE] = " <value>",
        [DXC_EITHER] = " <value>",
        [DXC_JOINED] = "<value>",
        [DXC_ONE_WORD] = " <value>",
        [DXC_TWO_WORDS] = " <2 values>",
        [DXC_FOUR_WORDS] = " <4 values>",
    };

    buffer_append_string(text, "OVERVIEW: HLSL Compiler (DXC, run by shadercd)\n\n"
                               "USAGE: dxc [options] [@response-file] <input>\n\n"
                               "The options are those of dxc, and mean the same:\n");
    for (size_t index = 0; index < dxc_option_count; index++) {
        const DxcOption *option = &dxc_options[index];

        if (option->role != DXC_UNSERVED)
            buffer_printf(text, "  %s%s%s\n",
                          (option->traits & (DXC_TWO_DASHES | DXC_SLASH)) == DXC_TWO_DASHES ? "--"
                                                                                            : "-",
                          option->name, placeholders[option->shape]);
    }
}

static void finish(Command *command, scd_result *const *results)
{
    dxc_write_outputs(command->state, results[0], &command->report);
}

static void free_plan(void *state)
{
    DxcPlan *plan = state;

    dxc_line_free(&plan->line);
    string_list_free(&plan->words);
    buffer_free(&plan->option_warnings);
    free(plan->input);
    free(plan->text_file);
    free(plan);
}

static DxcAction choose_action(const DxcLine *line)
{
    if (dxc_line_preprocesses(line))
        return DXC_ACTION_PREPROCESS;
    if (line->last[DXC_DUMP_BINARY])
        return DXC_ACTION_DUMP_BINARY;
    return line->last[DXC_LINK] ? DXC_ACTION_LINK : DXC_ACTION_COMPILE;
}

void dxc_parse(scd_client *client, const StringList *arguments, Command *command)
{
    DxcPlan *plan = memory_zeroed(1, sizeof(*plan));
    const StringList *words = response_files_expand(arguments, &plan->words, &command->report);

    command->state = plan;
    command->free_state = free_plan;
    if (!words)
        return;
    if (words == arguments)
        string_list_add_all(&plan->words, arguments);
    dxc_line_read(&plan->line, &plan->words);
    plan->action = choose_action(&plan->line);

    if (plan->line.last[DXC_HELP]) {
        print_help(&command->report.out);
    } else if (plan->line.last[DXC_VERSION]) {
        print_version(client, &command->report);
    } else if (check_line(plan, &command->report)) {
        plan_files(plan);

        scd_request *request =
            scd_request_new(plan->input, plan->line.last[DXC_SPIRV] ? "spirv" : "dxil");

        scd_request_set_format(request, "hlsl");
        add_arguments(plan, request);
        add_outputs(plan, request, command);
        command_add_request(command, request);
        command->finish = finish;
    }
}
