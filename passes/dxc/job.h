/* One use of DXC, carried out as the dxc program would carry it out. Private to this directory.
 * A DxcJob owns its words and its line, and borrows the rest. */
#pragma once

#include "passes/dxc/compiler.h"
#include "protocol/dxc_line.h"

typedef struct {
    Com includes; /* first, so that the job is its own IDxcIncludeHandler */
    const PassContext *context;
    Result *result;
    const StringList *outputs; /* wanted beside "object" */
    Bytes source;
    char *path;
    StringList words;
    size_t declared_word_count; /* how many come from declared options, ahead of dxc-argument */
    DxcLine line;
    Com *sources; /* when recompiling: the IDxcPdbUtils that holds every file */
} DxcJob;

/* Wide strings for one call; they start as {}. */
typedef struct {
    wchar_t **items;
    uint32_t count;
} WideList;

/* The arguments of IDxcCompiler2's methods. */
typedef struct {
    wchar_t *path, *entry, *profile;
    WideList arguments;
    WideList defines; /* NAME or NAME=VALUE */
} DxcCall;

/* job.c */

/* Runs a job whose context, result, outputs, source and words are set, and frees what it owns. */
bool dxc_job_run(DxcJob *job, const char *path);
bool dxc_job_wants(const DxcJob *job, const char *output);
/* Fails the job with the words that the dxc program has for this status. Returns false. */
bool dxc_job_fail(DxcJob *job, HResult status);

/* call.c */

void wide_list_adopt(WideList *list, wchar_t *text);
void wide_list_free(WideList *list);
/* Spells the job's line as the dxc program spells it for the library. Free the call either way. */
bool dxc_call_from_line(DxcJob *job, DxcCall *call);
void dxc_call_free(DxcCall *call);

/* files.c */

/* Between these two, DXC's includes and its own reads of the disk go to the job's files. */
void dxc_files_attach(DxcJob *job);
void dxc_files_detach(void);
/* For the functions that stand in for the C library's. NULL outside a job. */
DxcJob *dxc_files_job(void);
bool dxc_files_read(const DxcJob *job, const char *path, Bytes *contents);

/* outputs.c */

/* Takes the diagnostics and the status of an IDxcOperationResult; false if it failed. */
bool dxc_take_status(DxcJob *job, Com *operation);
/* Sets `name` to the operation's main output, if it has one. */
void dxc_take_object(DxcJob *job, Com *operation, const char *name);
/* Sets those of the wanted outputs that a compile hands over beside its object. */
void dxc_take_outputs(DxcJob *job, Com *operation);
bool dxc_disassemble(DxcJob *job, Bytes object);

/* container.c */

bool dxc_link(DxcJob *job, const DxcCall *call);
/* Sets the wanted outputs that are cut from a finished container, or are edits of it. */
bool dxc_rework_container(DxcJob *job, Bytes container);

/* recompile.c */

/* Loads `job->sources`, and replaces the call and the source with those recorded there. */
bool dxc_recall(DxcJob *job, DxcCall *call, Com **source);
/* NULL when no such file was recorded. */
Com *dxc_recall_file(const DxcJob *job, const wchar_t *path);

/* sharing.c */

void dxc_limit_sharing(const DxcJob *job);
