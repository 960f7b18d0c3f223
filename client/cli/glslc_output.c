/* Names and writes what glslc would: objects, dependency rules, diagnostics and their count. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "client/cli/glslc.h"
#include "protocol/result.h"
#include "support/file.h"

/* glslc keeps these in an output's name, and replaces any other, even those of newer stages. */
static bool keeps_extension(const char *extension)
{
    static const char *const kept[] = {"vert", "frag", "tesc", "tese", "geom", "comp"};

    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        if (strcmp(kept[i], extension) == 0)
            return true;
    }
    return false;
}

/* The object that a dependency rule is about, also where none is written under that name. */
static char *object_name(const GlslcPlan *plan, const char *input)
{
    const char *name = path_base_name(input);
    const char *dot = strrchr(name, '.');
    size_t length = dot && !keeps_extension(dot + 1) ? (size_t)(dot - name) : strlen(name);

    if (plan->output && plan->emit != GLSLC_EMIT_PREPROCESSED)
        return string_copy(plan->output);
    return string_format("%.*s.%s", (int)length, name,
                         plan->emit == GLSLC_EMIT_ASSEMBLY ? "spvasm" : "spv");
}

static char *output_path(const GlslcPlan *plan, const char *input)
{
    if (plan->output)
        return string_copy(plan->output);
    return plan->separately ? object_name(plan, input) : string_copy("a.spv");
}

static char *rule_path(const GlslcPlan *plan, const char *input)
{
    char *object = object_name(plan, input);
    char *path = plan->rule_file ? string_copy(plan->rule_file) : string_format("%s.d", object);

    free(object);
    return path;
}

static void list_output(StringList *outputs, char *path)
{
    if (strcmp(path, "-") == 0)
        free(path);
    else
        string_list_adopt(outputs, path);
}

void glslc_list_outputs(const GlslcPlan *plan, StringList *outputs)
{
    for (size_t i = 0; i < plan->input_count; i++) {
        if (!plan->inputs[i].has_request)
            continue;
        list_output(outputs, output_path(plan, plan->inputs[i].path));
        if (plan->rule == GLSLC_RULE_AS_FILE)
            list_output(outputs, rule_path(plan, plan->inputs[i].path));
    }
}

/* Frees `path`. */
static bool write_file(char *path, Bytes contents, Report *report)
{
    int error = 0;

    if (strcmp(path, "-") == 0)
        buffer_append_bytes(&report->out, contents);
    else
        error = file_replace(path, contents);

    if (error == ENOSPC || error == EDQUOT || error == EFBIG || error == EIO)
        glslc_error(report, "error writing to output file: '%s': %s", path, strerror(error));
    else if (error)
        glslc_error(report, "cannot open output file: '%s': %s", path, strerror(error));
    free(path);
    return !error;
}

static bool append_rule(Buffer *rule, const GlslcPlan *plan, const char *input,
                        const scd_result *result, Report *report)
{
    char *object;
    bool ok;

    /* As in GCC, the text of -MT is make's syntax already: it may name several targets. */
    if (plan->rule_target) {
        buffer_append_string(rule, plan->rule_target);
        return depfile_append(rule, "", result, report);
    }
    object = object_name(plan, input);
    ok = depfile_append(rule, object, result, report);
    free(object);
    return ok;
}

static bool write_rule(const GlslcPlan *plan, const char *input, const scd_result *result,
                       Report *report)
{
    char *(*path_of)(const GlslcPlan *, const char *) =
        plan->rule == GLSLC_RULE_AS_FILE ? rule_path : output_path;
    Buffer rule = {};
    bool ok = append_rule(&rule, plan, input, result, report) &&
              write_file(path_of(plan, input), buffer_bytes(&rule), report);

    buffer_free(&rule);
    return ok;
}

static void append_numbers(Buffer *text, Bytes module, bool braces)
{
    uint32_t word;

    if (module.size == 0)
        return;
    buffer_append_string(text, braces ? "{" : "");
    for (size_t i = 0; bytes_read_u32(module, i * sizeof word, &word); i++) {
        if (i > 0)
            buffer_append_string(text, i % 4 == 0 ? ",\n" : ",");
        buffer_printf(text, "0x%08" PRIx32, word);
    }
    buffer_append_string(text, braces ? "}\n" : "\n");
}

static bool write_object(const GlslcPlan *plan, const char *input, const scd_result *result,
                         Report *report)
{
    Bytes object = output_bytes(result, OUTPUT_OBJECT);
    Buffer text = {};
    bool ok;

    if (plan->format == GLSLC_FORMAT_NUMBERS || plan->format == GLSLC_FORMAT_C) {
        append_numbers(&text, object, plan->format == GLSLC_FORMAT_C);
        object = buffer_bytes(&text);
    }
    ok = write_file(output_path(plan, input), object, report);
    buffer_free(&text);
    return ok;
}

static bool check_readable(const char *input, Report *report)
{
    int error = strcmp(input, "-") == 0 ? 0 : file_check_readable(input);

    return !error ||
           glslc_error(report, "cannot open input file: '%s': %s", input, strerror(error));
}

/* The one compile error in glslc's own name is a stage that cannot be told. */
static bool compiler_ran(const scd_result *result)
{
    return scd_result_status(result) == SCD_OK ||
           (scd_result_status(result) == SCD_COMPILE_ERROR &&
            !string_starts_with(scd_result_diagnostics(result), "glslc: error: "));
}

static void write_result(const GlslcPlan *plan, const char *input, const scd_result *result,
                         Report *report)
{
    bool (*write_output)(const GlslcPlan *, const char *, const scd_result *, Report *) =
        plan->rule == GLSLC_RULE_AS_OUTPUT ? write_rule : write_object;

    if ((scd_result_status(result) == SCD_FILE_ERROR || !input[0]) &&
        !check_readable(input, report))
        return;
    /* Also after an error, so that mending a header that it names starts the next build. */
    if (plan->rule == GLSLC_RULE_AS_FILE && compiler_ran(result) &&
        !write_rule(plan, input, result, report))
        return;
    if (scd_result_status(result) == SCD_OK && !write_output(plan, input, result, report))
        return;
    report_result(report, result);
    if (report->err.size > 0 && report->err.data[report->err.size - 1] != '\n')
        buffer_append_string(&report->err, "\n"); /* the assembler leaves its line open */
    if (report->exit_code == EXIT_USAGE)          /* glslc has no status of its own for that */
        report->exit_code = EXIT_COMPILE_ERROR;
}

static void append_count(Buffer *text, unsigned count, const char *noun)
{
    if (count > 0)
        buffer_printf(text, "%u %s%s", count, noun, count > 1 ? "s" : "");
}

void glslc_write_outputs(const GlslcPlan *plan, scd_result *const *results, Report *report)
{
    unsigned warnings = 0, errors = 0;

    for (size_t i = 0; i < plan->input_count; i++) {
        if (!plan->inputs[i].has_request) {
            check_readable(plan->inputs[i].path, report);
            continue;
        }
        write_result(plan, plan->inputs[i].path, *results, report);
        warnings += scd_result_warning_count(*results);
        errors += scd_result_error_count(*results);
        results++;
    }

    if (warnings > 0 || errors > 0) {
        append_count(&report->err, warnings, "warning");
        buffer_append_string(&report->err, warnings > 0 && errors > 0 ? " and " : "");
        append_count(&report->err, errors, "error");
        buffer_append_string(&report->err, " generated.\n");
    }
}
