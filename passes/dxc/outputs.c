/* Copies what the library hands back into the job's result. Text is always UTF-8 there. */
#include <string.h>

#include "passes/dxc/job.h"
#include "passes/spirv/libspirv.h"
#include "support/file.h"

static const Guid IID_BLOB_ENCODING = {
    0x7241d424, 0x2646, 0x4191, {0x97, 0xc0, 0x98, 0xe9, 0x6e, 0x42, 0xfc, 0x68}};

enum {
    BLOB_GET_ENCODING = 5,
    BLOB_STRING_LENGTH = 7,
    COMPILER_DISASSEMBLE = 5,
    RESULT_HAS_OUTPUT = 6,
    RESULT_GET_OUTPUT = 7,
    UTILS_BLOB_AS_UTF8 = 10,
};

static const struct {
    const char *name;
    uint32_t kind; /* DXC_OUT_KIND */
} side_outputs[] = {
    {"pdb", 3},      {"hash", 4},         {"dxc-reflection", 8}, {"root-signature", 9},
    {"remarks", 11}, {"time-report", 12}, {"time-trace", 13},
};

static bool is_text(Com *blob)
{
    Com *encoded = com_query(blob, &IID_BLOB_ENCODING);
    uint32_t is_known = 0, code_page = 0; /* a BOOL has one byte or four */

    if (encoded)
        COM_METHOD(HResult(Com *, uint32_t *, uint32_t *), encoded, BLOB_GET_ENCODING)
    (encoded, &is_known, &code_page);
    com_release(encoded);
    return is_known != 0;
}

/* Appends the blob, and releases it. */
static void take_blob(DxcJob *job, Com *blob, Buffer *contents)
{
    Com *utils = NULL, *text = NULL;

    if (blob && is_text(blob))
        utils = dxc_create(job->context, &CLSID_DXC_UTILS, &IID_DXC_UTILS, job->result);
    if (utils && COM_METHOD(HResult(Com *, Com *, Com **), utils, UTILS_BLOB_AS_UTF8)(utils, blob,
                                                                                      &text) >= 0)
        buffer_append(contents, com_blob_bytes(text).data,
                      COM_METHOD(size_t(Com *), text, BLOB_STRING_LENGTH)(text));
    else
        buffer_append_bytes(contents, com_blob_bytes(blob));
    com_release(text);
    com_release(utils);
    com_release(blob);
}

static Output *take_output(DxcJob *job, Com *blob, const char *name)
{
    Output *output = result_set_output(job->result, name, bytes_of_string(""));

    take_blob(job, blob, &output->data);
    return output;
}

static void count_diagnostics(Result *result, Bytes text)
{
    for (Bytes line; bytes_take_line(&text, &line);) {
        if (bytes_start_with(line, "warning: ") || bytes_contain(line, ": warning: "))
            result->warning_count++;
        else if (bytes_start_with(line, "error: ") || bytes_contain(line, " error: "))
            result->error_count++;
    }
}

bool dxc_take_status(DxcJob *job, Com *operation)
{
    Result *result = job->result;
    HResult status = COM_FAILED;
    Com *errors = NULL;
    Buffer text = {};

    COM_METHOD(HResult(Com *, HResult *), operation, OPERATION_STATUS)(operation, &status);
    COM_METHOD(HResult(Com *, Com **), operation, OPERATION_ERRORS)(operation, &errors);
    take_blob(job, errors, &text);
    count_diagnostics(result, buffer_bytes(&text));
    /* The program checks the options with the library's own code, and says so in this form. */
    if (status == COM_INVALID_ARGUMENT)
        buffer_printf(&result->diagnostics, DXC_FAILED "%s\n", buffer_string(&text));
    else
        buffer_append_string(&result->diagnostics, buffer_string(&text));
    buffer_free(&text);
    if (status >= 0)
        return true;
    result->status = STATUS_COMPILE_ERROR;
    return result->diagnostics.size == 0 && dxc_job_fail(job, status);
}

void dxc_take_object(DxcJob *job, Com *operation, const char *name)
{
    Com *object = NULL;

    COM_METHOD(HResult(Com *, Com **), operation, OPERATION_OBJECT)(operation, &object);
    if (object)
        take_output(job, object, name);
}

static void take_side_output(DxcJob *job, Com *outputs, uint32_t kind, const char *name)
{
    Com *blob = NULL, *wide_name = NULL;

    if (!COM_METHOD(bool(Com *, uint32_t), outputs, RESULT_HAS_OUTPUT)(outputs, kind) ||
        COM_METHOD(HResult(Com *, uint32_t, const Guid *, Com **, Com **), outputs,
                   RESULT_GET_OUTPUT)(outputs, kind, &IID_DXC_BLOB, &blob, &wide_name) < 0)
        return;

    Output *output = take_output(job, blob, name);
    Bytes name_bytes = com_blob_bytes(wide_name);
    char *path = name_bytes.size > 0 ? com_narrow((const void *)name_bytes.data) : NULL;

    if (path && *path_base_name(path))
        string_replace(&output->file_name, path_base_name(path));
    free(path);
    com_release(wide_name);
}

void dxc_take_outputs(DxcJob *job, Com *operation)
{
    Com *outputs = com_query(operation, &IID_DXC_RESULT);

    for (size_t index = 0; outputs && index < COUNT_OF(side_outputs); index++) {
        if (dxc_job_wants(job, side_outputs[index].name))
            take_side_output(job, outputs, side_outputs[index].kind, side_outputs[index].name);
    }
    com_release(outputs);
}

/* The library cannot do this: the dxc program links a SPIRV-Tools of its own for it. */
static bool disassemble_spirv(DxcJob *job, Bytes module)
{
    uint32_t options = SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT;
    spv_context tools = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_diagnostic problem = NULL;
    spv_text text = NULL;

    if (job->line.last[DXC_COLOR])
        options |= SPV_BINARY_TO_TEXT_OPTION_COLOR;
    if (job->line.last[DXC_BYTE_OFFSETS])
        options |= SPV_BINARY_TO_TEXT_OPTION_SHOW_BYTE_OFFSET;

    bool is_done = spvBinaryToText(tools, (const void *)module.data, module.size / 4, options,
                                   &text, &problem) == SPV_SUCCESS;

    if (is_done)
        result_set_output(job->result, "disassembly", (Bytes){text->str, text->length});
    else
        result_fail(job->result, STATUS_COMPILE_ERROR, "%s cannot disassemble the module: %s",
                    spvSoftwareVersionString(), problem ? problem->error : "it is empty");
    spvTextDestroy(text);
    spvDiagnosticDestroy(problem);
    spvContextDestroy(tools);
    return is_done;
}

bool dxc_disassemble(DxcJob *job, Bytes object)
{
    const char *profile = job->line.last[DXC_PROFILE];

    if (job->line.last[DXC_SPIRV])
        return disassemble_spirv(job, object);
    if (profile && string_starts_with(profile, "rootsig_")) {
        /* What dxc gives, so that -Fh works for a root signature. */
        result_set_output(job->result, "disassembly", bytes_of_string("Disassembly failed"));
        return true;
    }

    Com *compiler = dxc_create(job->context, &CLSID_DXC_COMPILER, &IID_DXC_COMPILER, job->result);

    if (!compiler)
        return false;

    Com *blob = com_blob_new(object), *text = NULL;
    HResult status = COM_METHOD(HResult(Com *, Com *, Com **), compiler,
                                COMPILER_DISASSEMBLE)(compiler, blob, &text);

    if (status >= 0)
        take_output(job, text, "disassembly");
    com_release(blob);
    com_release(compiler);
    return status >= 0 || dxc_job_fail(job, status);
}
