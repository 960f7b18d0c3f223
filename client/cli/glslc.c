/* The glslc drop-in: checks a command line as glslc does, and makes a request for each input. */
#include "client/cli/glslc.h"

#include <string.h>
#include <unistd.h>

#include "client/cli/pass_version.h"
#include "client/cli/response_file.h"
#include "protocol/glsl_names.h"
#include "protocol/limits.h"
#include "support/file.h"

bool glslc_error(Report *report, const char *format, ...)
{
    va_list arguments;

    buffer_append_string(&report->err, "glslc: error: ");
    va_start(arguments, format);
    buffer_vprintf(&report->err, format, arguments);
    va_end(arguments);
    buffer_append_string(&report->err, "\n");
    report_raise(report, EXIT_COMPILE_ERROR);
    return false;
}

bool glslc_read_file(const char *path, Buffer *contents, Report *report)
{
    int error = strcmp(path, "-") == 0
                    ? file_read_descriptor(STDIN_FILENO, LIMIT_FILE_BYTES, contents)
                    : file_read(path, LIMIT_FILE_BYTES, contents);

    return !error || glslc_error(report, "cannot open input file: '%s': %s", path, strerror(error));
}

const char *glslc_stage(const char *name)
{
    static const struct {
        const char *name, *extension;
    } stages[] = {
#define STAGE(name, extension, word) {name, extension},
        GLSL_STAGES(STAGE)
#undef STAGE
    };

    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        if (strcmp(stages[i].extension, name) == 0 || strcmp(stages[i].name, name) == 0)
            return stages[i].extension;
    }
    return NULL;
}

static bool check_plan(const GlslcPlan *plan, size_t input_count, Report *report)
{
    static const char *const format_names[] = {
        [GLSLC_FORMAT_BINARY] = "binary",
        [GLSLC_FORMAT_NUMBERS] = "list of hex numbers",
        [GLSLC_FORMAT_C] = "C-style initializer list",
        [GLSLC_FORMAT_WGSL] = "WGSL source program",
    };
    bool names_rule = plan->rule_file || plan->rule_target;
    bool one_output = plan->emit == GLSLC_EMIT_PREPROCESSED
                          ? !plan->output || strcmp(plan->output, "-") != 0
                          : plan->output != NULL;

    if (input_count == 0)
        return glslc_error(report, "no input files");
    if (input_count > 1 && !plan->separately)
        return glslc_error(report, "linking multiple files is not supported yet. Use -c to "
                                   "compile files individually.");
    if (input_count > 1 && one_output)
        return glslc_error(report, "cannot specify -o when generating multiple output files");
    if (names_rule && plan->rule == GLSLC_RULE_NONE)
        return glslc_error(report,
                           "to generate dependencies you must specify either -M (-MM) or -MD");
    if (names_rule && input_count > 1)
        return glslc_error(report, "to specify dependency info file name or dependency info "
                                   "target, only one input file is allowed.");
    if (plan->format != GLSLC_FORMAT_UNSET && plan->emit != GLSLC_EMIT_BINARY)
        return glslc_error(report, "cannot emit output as a %s when only preprocessing the source",
                           format_names[plan->format]);
    if (plan->format == GLSLC_FORMAT_WGSL)
        return glslc_error(report,
                           "can't output WGSL: glslc was built without WGSL output support");
    return true;
}

/* Does nothing for NULL. */
static void add_option(scd_request *request, const char *name, const char *value)
{
    if (value)
        scd_request_add_option(request, name, value);
}

static void add_list(scd_request *request, const char *name, const StringList *values)
{
    for (size_t i = 0; i < values->count; i++)
        scd_request_add_option(request, name, values->items[i]);
}

static void add_options(scd_request *request, const GlslcOptions *options,
                        const GlslcSource *source, GlslcEmit emit)
{
    static const char *const emit_names[] = {
        [GLSLC_EMIT_ASSEMBLY] = "assembly",
        [GLSLC_EMIT_PREPROCESSED] = "preprocessed",
    };
    const char *extension = path_extension(source->path);
    const char *stage = glslc_stage(extension);

    if (source->stage)
        add_option(request, "stage", source->stage);
    else
        add_option(request, "default-stage",
                   stage && strcmp(stage, extension) == 0 ? stage : "none");
    if (source->language || strcmp(extension, "hlsl") == 0)
        add_option(request, "language", source->language ? source->language : "hlsl");
    add_option(request, "entry", source->entry);
    add_option(request, "emit", emit_names[emit]);

    for (size_t i = 0; i < options->setting_count; i++)
        add_option(request, options->settings[i].name, options->settings[i].value);
    add_list(request, "limit", &options->limits);
    add_list(request, "binding-base", &options->binding_bases);
    add_list(request, "resource-set-binding", &options->resource_bindings);
    for (size_t i = 0; i < options->define_count; i++)
        scd_request_add_define(request, options->defines[i]);
    for (size_t i = 0; i < options->include_dir_count; i++)
        scd_request_add_include_dir(request, options->include_dirs[i]);
}

/* NULL when there is nothing to do, or standard input cannot be read. */
static scd_request *make_request(const GlslcOptions *options, const GlslcSource *source,
                                 GlslcEmit emit, Report *report)
{
    bool is_stdin = strcmp(source->path, "-") == 0;
    bool is_assembly = !source->stage && strcmp(path_extension(source->path), "spvasm") == 0;
    scd_request *request = NULL;
    Buffer text = {};

    /* Assembly is past the stages at which -E and -S stop. */
    if (is_assembly && emit != GLSLC_EMIT_BINARY)
        return NULL;
    if (is_stdin && !glslc_read_file("-", &text, report))
        goto out;

    request = scd_request_new(is_stdin ? "<stdin>" : source->path, "spirv");
    scd_request_set_format(request, "glsl");
    if (is_stdin)
        scd_request_set_source(request, buffer_string(&text), text.size);
    if (is_assembly) /* glslc's assembler takes no flag, not even the target */
        add_option(request, "language", "spirv-asm");
    else
        add_options(request, options, source, emit);
out:
    buffer_free(&text);
    return request;
}

/* The pass's version reads "shaderc A, spirv-tools B, glslang C", and glslc gives each a line.
 * What follows a semicolon is about named toolchains. */
static void print_version(scd_client *client, Report *report)
{
    char *version = pass_version(client, "glsl-spirv", report);

    if (!version)
        return;
    for (const char *at = version; *at && *at != ';'; at++) {
        bool ends_part = string_starts_with(at, ", ");

        buffer_append(&report->out, ends_part ? "\n" : at, 1);
        at += ends_part;
    }
    buffer_append_string(&report->out, "\n\nTarget: SPIR-V 1.0\n");
    free(version);
}

static void finish(Command *command, scd_result *const *results)
{
    glslc_write_outputs(command->state, results, &command->report);
}

static void free_plan(void *state)
{
    GlslcPlan *plan = state;

    for (size_t i = 0; i < plan->input_count; i++)
        free(plan->inputs[i].path);
    free(plan->inputs);
    free(plan->output);
    free(plan->rule_file);
    free(plan->rule_target);
    free(plan);
}

static void add_requests(const GlslcOptions *options, GlslcPlan *plan, Command *command)
{
    plan->input_count = options->source_count;
    plan->inputs = memory_zeroed(plan->input_count, sizeof *plan->inputs);
    for (size_t i = 0; i < plan->input_count; i++) {
        const GlslcSource *source = &options->sources[i];
        scd_request *request = make_request(options, source, plan->emit, &command->report);

        plan->inputs[i] = (GlslcInput){string_copy(source->path), request != NULL};
        if (request)
            command_add_request(command, request);
    }
    glslc_list_outputs(plan, &command->outputs);
    if (command->request_count > 0)
        command->finish = finish;
    else
        finish(command, NULL);
}

void glslc_parse(scd_client *client, const StringList *arguments, Command *command)
{
    GlslcPlan *plan = memory_zeroed(1, sizeof *plan);
    Report *report = &command->report;
    GlslcOptions options = {};
    StringList expanded = {};

    command->state = plan;
    command->free_state = free_plan;
    arguments = response_files_expand(arguments, &expanded, report);
    if (arguments && glslc_options_read(arguments, &options, plan, report) &&
        check_plan(plan, options.source_count, report) && report->exit_code == EXIT_DONE)
        add_requests(&options, plan, command);
    else if (options.wants_version)
        print_version(client, report);
    glslc_options_free(&options);
    string_list_free(&expanded);
}
