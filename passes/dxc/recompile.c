/* -recompile: the sources and the arguments come from a container's debug info, or from a PDB. */
#include "passes/dxc/job.h"

static const Guid CLSID_PDB_UTILS = {
    0x54621dfb, 0xf2ce, 0x457e, {0xae, 0x8c, 0xec, 0x35, 0x5f, 0xae, 0xec, 0x7c}};
static const Guid IID_PDB_UTILS = {
    0xe6c9647e, 0x9d6a, 0x4c3b, {0xb9, 0x4c, 0x52, 0x4b, 0x5a, 0x6c, 0x34, 0x3d}};

enum {
    PDB_LOAD = 3,
    PDB_SOURCE_COUNT = 4,
    PDB_SOURCE = 5,
    PDB_SOURCE_NAME = 6,
    PDB_FLAG_COUNT = 7,
    PDB_FLAG = 8,
    PDB_DEFINE_COUNT = 13,
    PDB_DEFINE = 14,
    PDB_PROFILE = 15,
    PDB_ENTRY = 16,
    PDB_MAIN_FILE = 17,
};

/* Copies and frees a BSTR. NULL is empty. */
static wchar_t *take_string(wchar_t *string)
{
    size_t length = string ? wcslen(string) : 0;
    wchar_t *copy = memory_zeroed(length + 1, sizeof(*copy));

    if (string) {
        wmemcpy(copy, string, length);
        com_free_string(string);
    }
    return copy;
}

static wchar_t *read_string(Com *pdb, size_t slot)
{
    wchar_t *string = NULL;

    COM_METHOD(HResult(Com *, wchar_t **), pdb, slot)(pdb, &string);
    return take_string(string);
}

static WideList read_list(Com *pdb, size_t count_slot, size_t item_slot)
{
    WideList list = {};
    uint32_t count = 0;

    COM_METHOD(HResult(Com *, uint32_t *), pdb, count_slot)(pdb, &count);
    for (uint32_t index = 0; index < count; index++) {
        wchar_t *item = NULL;

        COM_METHOD(HResult(Com *, uint32_t, wchar_t **), pdb, item_slot)(pdb, index, &item);
        wide_list_adopt(&list, take_string(item));
    }
    return list;
}

Com *dxc_recall_file(const DxcJob *job, const wchar_t *path)
{
    Com *pdb = job->sources, *blob = NULL;
    WideList names = read_list(pdb, PDB_SOURCE_COUNT, PDB_SOURCE_NAME);

    for (uint32_t index = 0; index < names.count && !blob; index++) {
        if (wcscmp(names.items[index], path) == 0)
            COM_METHOD(HResult(Com *, uint32_t, Com **), pdb, PDB_SOURCE)(pdb, index, &blob);
    }
    wide_list_free(&names);
    return blob;
}

bool dxc_recall(DxcJob *job, DxcCall *call, Com **source)
{
    Com *pdb = dxc_create(job->context, &CLSID_PDB_UTILS, &IID_PDB_UTILS, job->result);

    if (!pdb)
        return false;
    job->sources = pdb;

    Com *blob = com_blob_new(job->source);
    HResult status = COM_METHOD(HResult(Com *, Com *), pdb, PDB_LOAD)(pdb, blob);

    com_release(blob);
    if (status < 0)
        return dxc_job_fail(job, status);
    dxc_call_free(call);
    *call = (DxcCall){
        .path = read_string(pdb, PDB_MAIN_FILE),
        .entry = read_string(pdb, PDB_ENTRY),
        .profile = read_string(pdb, PDB_PROFILE),
        .arguments = read_list(pdb, PDB_FLAG_COUNT, PDB_FLAG),
        .defines = read_list(pdb, PDB_DEFINE_COUNT, PDB_DEFINE),
    };
    *source = dxc_recall_file(job, call->path);
    return *source || dxc_job_fail(job, COM_INVALID_ARGUMENT);
}
