/* Writes a result's files and messages as the dxc program does, in its order and its words. */
#include <errno.h>
#include <string.h>
#include <strings.h>

#include "client/cli/dxc.h"
#include "support/file.h"

typedef struct {
    const DxcPlan *plan;
    const char *const *last;
    const scd_result *result;
    Report *report;
} Writer;

bool dxc_plan_disassembles(const DxcPlan *plan)
{
    const char *const *last = plan->line.last;

    if (plan->action == DXC_ACTION_PREPROCESS || dxc_line_dumps_text(&plan->line) ||
        last[DXC_VERIFY_ROOT_SIGNATURE])
        return false;
    return last[DXC_HEADER_FILE] || last[DXC_ASSEMBLY_FILE] ||
           !(last[DXC_OBJECT_FILE] || last[DXC_DEBUG_FILE] || last[DXC_PRIVATE_FILE] ||
             last[DXC_EXTRACT_ROOT_SIGNATURE]);
}

/* dxc ends whatever it prints with one more line break. */
static void print_text(Buffer *stream, Bytes text)
{
    if (text.size > 0) {
        buffer_append_bytes(stream, text);
        buffer_append_string(stream, "\n");
    }
}

static void print_as_comments(const Writer *writer, const char *output)
{
    Bytes text = output_bytes(writer->result, output);

    for (const char *line = text.size > 0 ? text.data : NULL; line;) {
        size_t size = strcspn(line, "\n");

        buffer_printf(&writer->report->out, "; %.*s\n", (int)size, line);
        line = line[size] ? line + size + 1 : NULL;
    }
}

/* Ends the command as an exception ends dxc. Returns false. */
PRINTF_LIKE(2, 3) static bool give_up(const Writer *writer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&writer->report->err, format, arguments);
    va_end(arguments);
    buffer_append_string(&writer->report->err, "\n");
    buffer_append_string(&writer->report->out, "\n");
    report_raise(writer->report, EXIT_COMPILE_ERROR);
    return false;
}

/* Does nothing without a path, or without contents. */
static bool write_binary(const Writer *writer, const char *path, Bytes contents)
{
    int error = path && contents.data ? file_replace(path, contents) : 0;

    return error == 0 || give_up(writer, "%s %s", strerror(error), path);
}

static void append_utf32(Buffer *wide, Bytes text)
{
    const unsigned char *at = (const unsigned char *)text.data, *end = at + text.size;

    while (at < end) {
        unsigned following = (*at >= 0xc0) + (*at >= 0xe0) + (*at >= 0xf0);
        uint32_t code = *at++ & (following ? 0x3fU >> following : 0xffU);

        for (; following > 0 && at < end; following--)
            code = code << 6 | (*at++ & 0x3fU);
        buffer_append_u32(wide, code);
    }
}

static bool is_wide(const Writer *writer)
{
    const char *encoding = writer->last[DXC_ENCODING];

    return encoding && strcasecmp(encoding, "utf8") != 0;
}

static bool write_text(const Writer *writer, const char *path, Bytes text)
{
    Buffer wide = {};

    if (!path || !text.data || !is_wide(writer))
        return write_binary(writer, path, text);
    buffer_append_string(&wide, "\xff\xfe"); /* dxc writes UTF-16's mark, also before UTF-32 */
    append_utf32(&wide, text);

    bool is_written = write_binary(writer, path, buffer_bytes(&wide));

    buffer_free(&wide);
    return is_written;
}

static bool write_output(const Writer *writer, DxcRole role, const char *output)
{
    return !writer->last[role] ||
           write_binary(writer, writer->last[role], output_bytes(writer->result, output));
}

static bool write_part(const Writer *writer, const char *path, const char *output)
{
    Bytes part = output_bytes(writer->result, output);

    return part.data ? write_binary(writer, path, part)
                     : give_up(writer, "Unable to find required part in blob");
}

static bool write_pdb(const Writer *writer)
{
    const char *given = writer->last[DXC_DEBUG_FILE];
    const char *own_name = scd_result_output_file_name(writer->result, "pdb");

    if (!writer->last[DXC_DEBUG_INFO] && !writer->last[DXC_SOURCE_PDB])
        return give_up(writer, "/Fd specified, but no Debug Info was found in the shader, please "
                               "use the /Zi or /Zs switch to generate debug information compiling "
                               "this shader.");

    bool is_directory = *path_base_name(given) == '\0';
    char *path = string_format("%s%s", given, is_directory && own_name ? own_name : "");
    bool is_written = write_part(writer, path, "pdb");

    free(path);
    return is_written;
}

static void append_array(Buffer *header, Bytes object)
{
    static const char digits[] = "0123456789abcdef";
    enum {
        BYTES_PER_LINE = 12,
    };

    for (size_t index = 0; index < object.size; index++) {
        unsigned char byte = (unsigned char)object.data[index];
        const char number[] = {' ', '0', 'x', digits[byte >> 4], digits[byte & 15], ','};

        if (index % BYTES_PER_LINE == 0)
            buffer_append_string(header, "\r\n ");
        buffer_append(header, number, sizeof(number) - (index + 1 == object.size));
    }
}

static bool write_header(const Writer *writer, Bytes disassembly, Bytes object)
{
    const char *const *last = writer->last;
    const char *entry = last[DXC_ENTRY] ? last[DXC_ENTRY] : last[DXC_RECOMPILE] ? "" : "main";
    Buffer header = {};

    if (last[DXC_PROFILE] && string_starts_with(last[DXC_PROFILE], "lib_"))
        entry = "lib.no::entry";
    buffer_append_string(&header, "#if 0\r\n");
    for (const char *rest = disassembly.data; *rest;) {
        size_t size = strcspn(rest, "\n");

        buffer_append(&header, rest, size);
        buffer_append_string(&header, rest[size] ? "\r\n" : "");
        rest += size + (rest[size] != '\0');
    }
    buffer_printf(&header, "\r\n#endif\r\n\r\nconst unsigned char %s%s[] = {",
                  last[DXC_VARIABLE] ? "" : "g_", last[DXC_VARIABLE] ? last[DXC_VARIABLE] : entry);
    append_array(&header, object);
    buffer_append_string(&header, "\r\n};\r\n");

    bool is_written = write_text(writer, last[DXC_HEADER_FILE], buffer_bytes(&header));

    buffer_free(&header);
    return is_written;
}

static bool write_disassembly(const Writer *writer, Bytes object)
{
    const char *const *last = writer->last;
    Bytes text = output_bytes(writer->result, "disassembly");

    if (!text.data)
        return true;
    /* A root signature has only a placeholder, which dxc does not print. */
    if (!last[DXC_HEADER_FILE] && !last[DXC_ASSEMBLY_FILE] &&
        !(last[DXC_PROFILE] && string_starts_with(last[DXC_PROFILE], "rootsig_")))
        print_text(&writer->report->out, text);
    return (!last[DXC_HEADER_FILE] || write_header(writer, text, object)) &&
           write_text(writer, last[DXC_ASSEMBLY_FILE], text);
}

static bool write_object(const Writer *writer, Bytes object)
{
    const char *const *last = writer->last;
    Bytes edited = output_bytes(writer->result, "edited");
    Bytes extracted = output_bytes(writer->result, "extracted-root-signature");

    if (last[DXC_EXTRACT_ROOT_SIGNATURE] && (!extracted.data || !last[DXC_OBJECT_FILE]))
        return report_error(writer->report, EXIT_COMPILE_ERROR,
                            "-extractrootsignature needs DXIL, and -Fo to name its file");
    if (!write_binary(writer, last[DXC_OBJECT_FILE],
                      extracted.data ? extracted
                      : edited.data  ? edited
                                     : object))
        return false;
    if (last[DXC_VERIFY_ROOT_SIGNATURE]) {
        if (writer->plan->action != DXC_ACTION_DUMP_BINARY)
            return give_up(writer, "invalid DXIL container to verify.");
        buffer_append_string(&writer->report->out, "root signature verification succeeded.");
        return true;
    }
    return (!last[DXC_DEBUG_FILE] || write_pdb(writer)) &&
           (!last[DXC_PRIVATE_FILE] || write_part(writer, last[DXC_PRIVATE_FILE], "private")) &&
           write_disassembly(writer, object);
}

static bool write_as_given(const Writer *writer, Bytes object)
{
    const DxcPlan *plan = writer->plan;

    if (plan->text_file)
        return write_text(writer, plan->text_file, object);
    if (!dxc_line_dumps_text(&plan->line))
        return write_object(writer, object);
    print_text(&writer->report->out, object);
    return true;
}

static bool write_main_output(const Writer *writer, Bytes object)
{
    Buffer rule = {};

    if (writer->plan->action != DXC_ACTION_COMPILE ||
        !dxc_line_lists_dependencies(&writer->plan->line))
        return write_as_given(writer, object);

    bool is_written = depfile_escape_dxc_rule(&rule, object, writer->report) &&
                      write_as_given(writer, buffer_bytes(&rule));

    buffer_free(&rule);
    return is_written;
}

static bool write_side_outputs(const Writer *writer)
{
    const char *trace = writer->last[DXC_TIME_TRACE];

    /* To dxc, wide remarks are never empty. */
    if (is_wide(writer) && output_bytes(writer->result, "remarks").size == 0)
        buffer_append_string(&writer->report->out, "; \n\n");
    print_as_comments(writer, "remarks");
    print_as_comments(writer, "time-report");
    if (trace && (*trace == '\0' || strcmp(trace, "-") == 0))
        print_as_comments(writer, "time-trace");
    else if (trace && !write_text(writer, trace, output_bytes(writer->result, "time-trace")))
        return false;
    return write_output(writer, DXC_ROOT_SIGNATURE_FILE, "root-signature") &&
           write_output(writer, DXC_HASH_FILE, "hash") &&
           write_output(writer, DXC_REFLECTION_FILE, "dxc-reflection");
}

static bool write_diagnostics(const Writer *writer, Bytes text, bool has_failed)
{
    DxcAction action = writer->plan->action;
    bool has_compiled = action == DXC_ACTION_COMPILE || action == DXC_ACTION_PREPROCESS;
    Report *report = writer->report;

    if (action == DXC_ACTION_LINK && has_failed)
        buffer_printf(&report->out, "Link failed:\n%s", text.data);
    else if (writer->last[DXC_ERRORS_FILE] && action != DXC_ACTION_PREPROCESS)
        return (action != DXC_ACTION_COMPILE && text.size == 0) ||
               write_text(writer, writer->last[DXC_ERRORS_FILE], text);
    else if (has_failed || !writer->last[DXC_NO_WARNINGS] || action == DXC_ACTION_PREPROCESS)
        buffer_printf(&report->err, "%s%s", text.data,
                      text.size > 0 || (is_wide(writer) && has_compiled) ? "\n" : "");
    return true;
}

static void print_preamble(const Writer *writer)
{
    const DxcPlan *plan = writer->plan;
    Report *report = writer->report;

    if (plan->option_warnings.size > 0)
        buffer_printf(&report->err, "dxc warning : %s\n", plan->option_warnings.data);
    if (writer->last[DXC_VERBOSE])
        buffer_append_string(&report->out, "Loading external dxil.dll from ");
    if (plan->action == DXC_ACTION_COMPILE && !writer->last[DXC_RECOMPILE] &&
        dxc_profile_is_promoted(writer->last[DXC_PROFILE]))
        buffer_append_string(&report->err,
                             "warning: Promoting older shader model profile to 6.0 version.\n");
}

/* Reports a job that did not get as far as a verdict on the shader. */
static bool report_no_verdict(const Writer *writer)
{
    scd_status status = scd_result_status(writer->result);
    const char *message = scd_result_message(writer->result);
    const char *failure = status == SCD_COMPILE_ERROR ? strstr(message, DXC_FAILED) : NULL;
    Buffer unused = {};
    int error = status == SCD_FILE_ERROR ? file_read(writer->plan->input, 0, &unused) : 0;

    buffer_free(&unused);
    /* What we took for the input may be the value of a mistaken flag. */
    if (error != 0 && writer->last[DXC_UNKNOWN] && !writer->last[DXC_ALLOW_UNKNOWN]) {
        buffer_printf(&writer->report->err, DXC_FAILED "Unknown argument: '%s'\n",
                      writer->last[DXC_UNKNOWN]);
        report_raise(writer->report, EXIT_COMPILE_ERROR);
    } else if (error != 0 && error != EFBIG) {
        give_up(writer, "%s %s", strerror(error), writer->plan->input);
    } else if (failure) {
        print_text(&writer->report->err, bytes_of_string(scd_result_diagnostics(writer->result)));
        give_up(writer, "%s%s", failure,
                string_starts_with(failure, DXC_FAILED_WITH_CODE) ? "\n" : "");
    } else if (status != SCD_OK && (status != SCD_COMPILE_ERROR || *message)) {
        report_result(writer->report, writer->result);
    } else {
        return false;
    }
    return true;
}

void dxc_write_outputs(const DxcPlan *plan, const scd_result *result, Report *report)
{
    const Writer writer = {plan, plan->line.last, result, report};
    Bytes diagnostics = bytes_of_string(scd_result_diagnostics(result));
    Bytes object = output_bytes(result, "object");
    bool has_failed = scd_result_status(result) != SCD_OK;

    if (has_failed && bytes_start_with(diagnostics, DXC_FAILED)) {
        buffer_append_bytes(&report->err, diagnostics);
        report_raise(report, EXIT_COMPILE_ERROR);
        return;
    }
    print_preamble(&writer);
    if (report_no_verdict(&writer))
        return;
    if (has_failed)
        report_raise(report, EXIT_COMPILE_ERROR);
    if (write_diagnostics(&writer, diagnostics, has_failed) && object.data &&
        (!has_failed || dxc_line_dumps_text(&plan->line)) && write_main_output(&writer, object) &&
        plan->action == DXC_ACTION_COMPILE)
        write_side_outputs(&writer);
    report_explanation(report, result);
}
