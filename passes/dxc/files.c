/* The files that DXC sees: the client's, and never the daemon's disk. */
#include <string.h>

#include "passes/dxc/job.h"
#include "support/path.h"

static const Guid IID_INCLUDE_HANDLER = {
    0x7f61fc7d, 0x950d, 0x467f, {0xb3, 0xe3, 0x3c, 0x02, 0xfb, 0x49, 0x18, 0x7c}};

/* The C library's functions take no context. A process runs one job at a time, on one thread. */
static DxcJob *attached_job;

bool dxc_files_read(const DxcJob *job, const char *native_path, Bytes *contents)
{
    const PassContext *context = job->context;
    char *path = path_use_slashes(string_copy(native_path));
    bool found = strcmp(native_path, job->path) == 0 || strcmp(path, job->path) == 0;

    if (found)
        *contents = job->source;
    else
        found = context->read_file && context->read_file(context->host, path, contents);
    free(path);
    return found;
}

static HResult handler_query(Com *handler, const Guid *wanted, Com **answer)
{
    return com_answer_query(handler, &IID_INCLUDE_HANDLER, wanted, answer);
}

/* The job outlives every call that it is handed to. */
static unsigned long handler_count_reference(Com *handler)
{
    return 1;
}

static Com *load_client_file(const DxcJob *job, const wchar_t *wide_path)
{
    char *path = com_narrow(wide_path);
    Bytes contents;
    bool found = path && dxc_files_read(job, path, &contents);

    /* On Linux, DXC reads such text as far as its first NUL, and says nothing. */
    if (!SYSTEM_IS_WINDOWS && found && bytes_are_utf16(contents) &&
        !job->line.last[DXC_SET_PRIVATE]) {
        result_fail(job->result, STATUS_COMPILE_ERROR, "'%s' is UTF-16; save it as UTF-8", path);
        result_limit_sharing(job->result, SHARING_SAME_REQUEST);
        job->context->abandon(job->context->host, job->result);
    }
    free(path);
    return found ? com_blob_new(contents) : NULL;
}

static HResult handler_load(Com *handler, const wchar_t *path, Com **blob)
{
    const DxcJob *job = (const DxcJob *)handler;

    *blob = job->sources ? dxc_recall_file(job, path) : load_client_file(job, path);
    return *blob ? 0 : COM_FAILED;
}

void dxc_files_attach(DxcJob *job)
{
    static const ComMethod methods[] = {
        (ComMethod)handler_query, (ComMethod)handler_count_reference,
        (ComMethod)handler_count_reference, (ComMethod)handler_load};

    job->includes.methods = methods;
    attached_job = job;
}

void dxc_files_detach(void)
{
    attached_job = NULL;
}

DxcJob *dxc_files_job(void)
{
    return attached_job;
}
