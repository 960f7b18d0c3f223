/* The dxc program calls the library through its older interface, IDxcCompiler2, which rearranges
 * the arguments and adds a warning of its own. So do we. */
#include "passes/dxc/job.h"

enum {
    ARGUMENTS_ITEMS = 3,
    ARGUMENTS_COUNT = 4,
    UTILS_BUILD_ARGUMENTS = 14,
    COMPILER_COMPILE = 3,
    COMPILER_PREPROCESS = 4,
    COMPILER_COMPILE_WITH_DEBUG = 6,
    SMALLEST_SOURCE = 4,
};

typedef struct {
    const wchar_t *name, *value;
} Define;

typedef HResult Preprocess(Com *, Com *source, const wchar_t *path, wchar_t **arguments, uint32_t,
                           const Define *, uint32_t, Com *includes, Com **operation);
typedef HResult Compile(Com *, Com *source, const wchar_t *path, const wchar_t *entry,
                        const wchar_t *profile, wchar_t **arguments, uint32_t, const Define *,
                        uint32_t, Com *includes, Com **operation);
typedef HResult CompileWithDebug(Com *, Com *source, const wchar_t *path, const wchar_t *entry,
                                 const wchar_t *profile, wchar_t **arguments, uint32_t,
                                 const Define *, uint32_t, Com *includes, Com **operation,
                                 wchar_t **pdb_name, Com **pdb);
typedef HResult BuildArguments(Com *, const wchar_t *path, const wchar_t *entry,
                               const wchar_t *profile, wchar_t **arguments, uint32_t,
                               const Define *, uint32_t, Com **built);
typedef HResult NewerCompile(Com *, const DxcBuffer *source, wchar_t **arguments, uint32_t,
                             Com *includes, const Guid *interface_id, Com **operation);

static const struct {
    uint32_t status;
    const char *text;
} failures[] = {
    {0x80070057, "Invalid argument."},
    {0x8007000e, "Out of Memory."},
    {0x80aa000d, "Invalid DXIL container."},
    {0x80aa000e, "DXIL container is missing DXIL part."},
    {0x80aa0011, "DXIL container already contains the given part."},
    {0x80aa0012, "DXIL container does not contain the given part."},
    {0x80aa0015, "DXIL container is missing Debug Info part."},
};

bool dxc_job_fail(DxcJob *job, HResult status)
{
    if (job->result->message)
        return false;
    for (size_t index = 0; index < COUNT_OF(failures); index++) {
        if (failures[index].status == (uint32_t)status)
            return result_fail(job->result, STATUS_COMPILE_ERROR, DXC_FAILED "%s",
                               failures[index].text);
    }
    return result_fail(job->result, STATUS_COMPILE_ERROR, DXC_FAILED_WITH_CODE "0x%08x.",
                       (unsigned)status);
}

bool dxc_job_wants(const DxcJob *job, const char *output)
{
    return job->outputs && string_list_has(job->outputs, output);
}

/* The older interface parses the options, and then has IDxcCompiler3 parse them again. Without
 * debug info or timers it adds nothing else, and is worth going round. */
static bool needs_older_interface(const DxcLine *line)
{
    return (line->traits & DXC_VERBATIM) || line->last[DXC_UNKNOWN] ||
           line->last[DXC_TIME_REPORT] || line->last[DXC_TIME_TRACE];
}

static HResult compile_directly(DxcJob *job, Com *compiler, const DxcCall *call,
                                const Define *defines, Com **operation)
{
    const DxcBuffer source = {job->source.data, job->source.size, CODE_PAGE_UNKNOWN};
    Com *utils = dxc_create(job->context, &CLSID_DXC_UTILS, &IID_DXC_UTILS, job->result);
    Com *newer = com_query(compiler, &IID_DXC_COMPILER3), *built = NULL;
    HResult status = COM_NO_INTERFACE;

    if (utils && newer)
        status = COM_METHOD(BuildArguments, utils, UTILS_BUILD_ARGUMENTS)(
            utils, call->path, call->entry, call->profile, call->arguments.items,
            call->arguments.count, defines, call->defines.count, &built);
    if (status >= 0)
        status = COM_METHOD(NewerCompile, newer, COMPILER_COMPILE)(
            newer, &source, COM_METHOD(wchar_t * *(Com *), built, ARGUMENTS_ITEMS)(built),
            COM_METHOD(uint32_t(Com *), built, ARGUMENTS_COUNT)(built), &job->includes,
            &IID_DXC_RESULT, operation);
    com_release(built);
    com_release(newer);
    com_release(utils);
    return status;
}

static HResult call_compiler(DxcJob *job, Com *compiler, Com *source, const DxcCall *call,
                             Com **operation)
{
    wchar_t **arguments = call->arguments.items;
    uint32_t count = call->arguments.count, define_count = call->defines.count;
    Define *defines = memory_zeroed(define_count + 1, sizeof(*defines));
    Com *pdb = NULL;
    HResult status;

    /* The library only joins each name and value again. */
    for (size_t index = 0; index < define_count; index++)
        defines[index].name = call->defines.items[index];

    if (!needs_older_interface(&job->line))
        status = compile_directly(job, compiler, call, defines, operation);
    else if (dxc_line_preprocesses(&job->line))
        status = COM_METHOD(Preprocess, compiler,
                            COMPILER_PREPROCESS)(compiler, source, call->path, arguments, count,
                                                 defines, define_count, &job->includes, operation);
    else if (job->line.last[DXC_DEBUG_FILE] || dxc_job_wants(job, "pdb"))
        status = COM_METHOD(CompileWithDebug, compiler, COMPILER_COMPILE_WITH_DEBUG)(
            compiler, source, call->path, call->entry, call->profile, arguments, count, defines,
            define_count, &job->includes, operation, NULL, &pdb);
    else
        status = COM_METHOD(Compile, compiler, COMPILER_COMPILE)(
            compiler, source, call->path, call->entry, call->profile, arguments, count, defines,
            define_count, &job->includes, operation);
    com_release(pdb);
    free(defines);
    return status;
}

static bool compile(DxcJob *job, Com *compiler, DxcCall *call)
{
    bool is_preprocessing = dxc_line_preprocesses(&job->line);
    Com *source = NULL, *operation = NULL;

    if (job->source.size < SMALLEST_SOURCE && !is_preprocessing)
        return dxc_job_fail(job, COM_INVALID_ARGUMENT);
    if (!job->line.last[DXC_RECOMPILE] || is_preprocessing)
        source = com_blob_new(job->source);
    else if (!dxc_recall(job, call, &source))
        return false;

    HResult status = call_compiler(job, compiler, source, call, &operation);
    bool is_done = status >= 0 ? dxc_take_status(job, operation) : dxc_job_fail(job, status);

    if (is_done || (status >= 0 && dxc_line_dumps_text(&job->line))) {
        dxc_take_object(job, operation, OUTPUT_OBJECT);
        dxc_take_outputs(job, operation);
    }
    com_release(operation);
    com_release(source);
    return is_done;
}

static bool make_object(DxcJob *job, Com *compiler)
{
    bool is_preprocessing = dxc_line_preprocesses(&job->line);
    DxcCall call = {};

    if (job->line.last[DXC_DUMP_BINARY] && !is_preprocessing) {
        result_set_output(job->result, OUTPUT_OBJECT, job->source);
        return true;
    }

    bool is_done = dxc_call_from_line(job, &call) &&
                   (job->line.last[DXC_LINK] && !is_preprocessing ? dxc_link(job, &call)
                                                                  : compile(job, compiler, &call));

    dxc_call_free(&call);
    return is_done;
}

static bool derive_outputs(DxcJob *job)
{
    const Output *object = result_output(job->result, OUTPUT_OBJECT);

    if (!object)
        return dxc_job_fail(job, COM_FAILED);
    if (dxc_line_preprocesses(&job->line) || dxc_line_dumps_text(&job->line))
        return true;

    Bytes bytes = buffer_bytes(&object->data);

    return dxc_rework_container(job, bytes) &&
           (!dxc_job_wants(job, "disassembly") || dxc_disassemble(job, bytes));
}

static bool check_line(const DxcJob *job)
{
    const DxcLine *line = &job->line;

    if (line->incomplete)
        return result_fail(job->result, STATUS_BAD_REQUEST, "the dxc argument %s lacks its value",
                           line->incomplete);
    for (size_t index = 0; index < line->count; index++) {
        const DxcArgument *argument = &line->arguments[index];
        const DxcOption *option = argument->option;
        bool is_stray =
            option->role == DXC_INPUT && !line->last[DXC_LINK] && !line->last[DXC_UNKNOWN];

        if ((option->traits & DXC_COMMAND) || option->role == DXC_UNSERVED || is_stray)
            return result_fail(job->result, STATUS_BAD_REQUEST,
                               "the dxc argument %s cannot be part of a request",
                               argument->words[0]);
    }
    if (!line->last[DXC_PROFILE] && !line->last[DXC_DUMP_BINARY] && !line->last[DXC_RECOMPILE] &&
        !dxc_line_preprocesses(line))
        return result_fail(job->result, STATUS_BAD_REQUEST,
                           "HLSL needs a profile, such as ps_6_0, or a stage");
    return true;
}

bool dxc_job_run(DxcJob *job, const char *path)
{
    Com *compiler = dxc_create(job->context, &CLSID_DXC_COMPILER, &IID_DXC_COMPILER, job->result);

    /* The library reads the path as one more argument, and would take /Data/a.hlsl for a define. */
    job->path = dxc_word_is_input(path) ? string_copy(path)
                                        : string_format("%s%s", *path == '/' ? "/." : "./", path);
    dxc_line_read(&job->line, &job->words);
    dxc_files_attach(job);

    bool is_done = compiler && check_line(job) && make_object(job, compiler) && derive_outputs(job);

    dxc_files_detach();
    dxc_limit_sharing(job);
    com_release(job->sources);
    com_release(compiler);
    dxc_line_free(&job->line);
    string_list_free(&job->words);
    free(job->path);
    return is_done;
}

bool dxc_compile_text(const PassContext *context, Bytes text, const StringList *arguments,
                      Result *result)
{
    PassContext without_files = *context;
    DxcJob job = {.context = &without_files, .result = result, .source = text};

    without_files.read_file = NULL;
    string_list_add_all(&job.words, arguments);
    return dxc_job_run(&job, "generated.hlsl");
}
