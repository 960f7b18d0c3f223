/* What the dxc program does with finished containers: linking, cutting parts out, and editing. */
#include <string.h>

#include "passes/dxc/job.h"

static const Guid CLSID_LINKER = {
    0xef6a8087, 0xb0ea, 0x4d56, {0x9e, 0x45, 0xd0, 0x7e, 0x1a, 0x8b, 0x78, 0x06}};
static const Guid IID_LINKER = {
    0xf1b5be2a, 0x62dd, 0x4327, {0xa1, 0xc2, 0x42, 0xac, 0x1e, 0x1e, 0x78, 0xe6}};
static const Guid CLSID_BUILDER = {
    0x94134294, 0x411f, 0x4574, {0xb4, 0xd0, 0x87, 0x41, 0xe2, 0x52, 0x40, 0xd2}};
static const Guid IID_BUILDER = {
    0x334b1f50, 0x2292, 0x4b35, {0x99, 0xa1, 0x25, 0x58, 0x8d, 0x8c, 0x17, 0xfe}};

enum {
    LINKER_REGISTER = 3,
    LINKER_LINK = 4,
    BUILDER_LOAD = 3,
    BUILDER_ADD = 4,
    BUILDER_REMOVE = 5,
    BUILDER_SERIALIZE = 6,
    UTILS_GET_PART = 12,

    /* Four characters each, read as little-endian words. */
    PART_DEBUG = 0x42444c49,          /* ILDB */
    PART_PRIVATE = 0x56495250,        /* PRIV */
    PART_ROOT_SIGNATURE = 0x30535452, /* RTS0 */
};

/* In the order in which dxc makes them. An option with a value names the part's new contents. */
static const struct {
    DxcRole role;
    uint32_t part;
} edits[] = {
    {DXC_STRIP_DEBUG, PART_DEBUG},
    {DXC_STRIP_PRIVATE, PART_PRIVATE},
    {DXC_STRIP_ROOT_SIGNATURE, PART_ROOT_SIGNATURE},
    {DXC_SET_PRIVATE, PART_PRIVATE},
    {DXC_SET_ROOT_SIGNATURE, PART_ROOT_SIGNATURE},
    {DXC_VERIFY_ROOT_SIGNATURE, PART_ROOT_SIGNATURE}, /* the builder checks what it is given */
};

static bool succeeded(DxcJob *job, HResult status)
{
    return status >= 0 || dxc_job_fail(job, status);
}

static bool read_named_file(DxcJob *job, const char *path, Bytes *contents)
{
    return dxc_files_read(job, path, contents) ||
           result_fail(job->result, STATUS_COMPILE_ERROR, "cannot read %s", path);
}

static bool register_library(DxcJob *job, Com *linker, const char *path, WideList *names)
{
    Bytes contents;

    if (!read_named_file(job, path, &contents))
        return false;

    Com *library = com_blob_new(contents);
    wchar_t *name = com_widen(path);
    HResult status = COM_METHOD(HResult(Com *, const wchar_t *, Com *), linker,
                                LINKER_REGISTER)(linker, name, library);

    wide_list_adopt(names, name);
    com_release(library);
    return succeeded(job, status);
}

/* The source is the first library; an input among the arguments lists the rest. */
bool dxc_link(DxcJob *job, const DxcCall *call)
{
    typedef HResult Link(Com *, const wchar_t *entry, const wchar_t *profile, wchar_t **libraries,
                         uint32_t, wchar_t **arguments, uint32_t, Com **operation);
    Com *linker = dxc_create(job->context, &CLSID_LINKER, &IID_LINKER, job->result);
    Com *operation = NULL;
    WideList names = {};
    bool is_done = linker && register_library(job, linker, job->path, &names);

    for (const char *rest = job->line.last[DXC_INPUT]; is_done && rest && *rest;) {
        size_t size = strcspn(rest, ";");
        char *path = bytes_to_string((Bytes){rest, size});

        is_done = size == 0 || register_library(job, linker, path, &names);
        rest += size + (rest[size] == ';');
        free(path);
    }
    is_done = is_done &&
              succeeded(job, COM_METHOD(Link, linker, LINKER_LINK)(
                                 linker, call->entry, call->profile, names.items, names.count,
                                 call->arguments.items, call->arguments.count, &operation)) &&
              dxc_take_status(job, operation);
    if (is_done) {
        dxc_take_object(job, operation, OUTPUT_OBJECT);
        buffer_free(&job->result->diagnostics); /* dxc shows only those of a failed link */
    }
    com_release(operation);
    com_release(linker);
    wide_list_free(&names);
    return is_done;
}

static HResult find_part(DxcJob *job, Bytes container, uint32_t name, Bytes *part)
{
    Com *utils = dxc_create(job->context, &CLSID_DXC_UTILS, &IID_DXC_UTILS, job->result);
    DxcBuffer buffer = {container.data, container.size, CODE_PAGE_UNKNOWN};
    uint32_t size = 0;

    *part = bytes_of_string("");
    if (!utils)
        return COM_FAILED;

    HResult status =
        COM_METHOD(HResult(Com *, const DxcBuffer *, uint32_t, const char **, uint32_t *), utils,
                   UTILS_GET_PART)(utils, &buffer, name, &part->data, &size);

    part->size = size;
    com_release(utils);
    return status;
}

static bool edit_part(DxcJob *job, Com *builder, uint32_t part, const char *path)
{
    HResult removal = COM_METHOD(HResult(Com *, uint32_t), builder, BUILDER_REMOVE)(builder, part);
    Bytes contents;

    if (*path == '\0')
        return succeeded(job, removal);
    if (!read_named_file(job, path, &contents))
        return false;
    if (part == PART_ROOT_SIGNATURE && find_part(job, contents, part, &contents) < 0)
        return dxc_job_fail(job, COM_INVALID_ARGUMENT);

    Com *blob = com_blob_new(contents);
    HResult status =
        COM_METHOD(HResult(Com *, uint32_t, Com *), builder, BUILDER_ADD)(builder, part, blob);

    com_release(blob);
    return succeeded(job, status);
}

/* Makes those edits of the table's range that the line asks for. `output` may be NULL. */
static bool edit_container(DxcJob *job, Bytes container, size_t first, size_t end,
                           const char *output)
{
    while (first < end && !job->line.last[edits[first].role])
        first++;
    if (first == end)
        return true;

    Com *builder = dxc_create(job->context, &CLSID_BUILDER, &IID_BUILDER, job->result);
    Com *blob = com_blob_new(container), *operation = NULL;
    bool is_done = builder && succeeded(job, COM_METHOD(HResult(Com *, Com *), builder,
                                                        BUILDER_LOAD)(builder, blob));

    for (size_t index = first; is_done && index < end; index++) {
        const char *path = job->line.last[edits[index].role];

        is_done = !path || edit_part(job, builder, edits[index].part, path);
    }
    is_done = is_done &&
              succeeded(job, COM_METHOD(HResult(Com *, Com **), builder,
                                        BUILDER_SERIALIZE)(builder, &operation)) &&
              dxc_take_status(job, operation);
    if (is_done && output)
        dxc_take_object(job, operation, output);
    com_release(operation);
    com_release(builder);
    com_release(blob);
    return is_done;
}

/* Unlike the "root-signature" output, this container is neither validated nor hashed. */
static bool extract_root_signature(DxcJob *job, Bytes container)
{
    enum {
        PART_OFFSET = 36,
        PART_HEADER_SIZE = 8,
    };
    Bytes part;

    if (!succeeded(job, find_part(job, container, PART_ROOT_SIGNATURE, &part)))
        return false;

    const uint32_t size = (uint32_t)part.size, total = PART_OFFSET + PART_HEADER_SIZE + size;
    /* An empty digest, version 1.0, the size, and one part. */
    const uint32_t words[] = {0, 0, 0, 0, 1, total, 1, PART_OFFSET, PART_ROOT_SIGNATURE, size};
    Output *output =
        result_set_output(job->result, "extracted-root-signature", bytes_of_string("DXBC"));

    for (size_t index = 0; index < COUNT_OF(words); index++)
        buffer_append_u32(&output->data, words[index]);
    buffer_append_bytes(&output->data, part);
    return true;
}

static void extract_part(DxcJob *job, Bytes container, uint32_t name, const char *output)
{
    Bytes part;

    if (dxc_job_wants(job, output) && !result_output(job->result, output) &&
        find_part(job, container, name, &part) >= 0)
        result_set_output(job->result, output, part);
}

bool dxc_rework_container(DxcJob *job, Bytes container)
{
    const size_t verification = COUNT_OF(edits) - 1;
    /* A compile has made the edits by itself. */
    bool is_finished = job->line.last[DXC_DUMP_BINARY] || job->line.last[DXC_LINK];

    if (is_finished && dxc_job_wants(job, "edited") &&
        !edit_container(job, container, 0, verification, "edited"))
        return false;
    if (!edit_container(job, container, verification, verification + 1, NULL))
        return false;
    extract_part(job, container, PART_DEBUG, "pdb");
    extract_part(job, container, PART_PRIVATE, "private");
    return !dxc_job_wants(job, "extracted-root-signature") ||
           extract_root_signature(job, container);
}
