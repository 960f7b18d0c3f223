/* What the two halves of the dxc drop-in share: dxc.c reads the command line into a plan and a
 * request, and dxc_output.c writes what the dxc program would have written. */
#pragma once

#include "client/cli/command.h"
#include "protocol/dxc_line.h"

typedef enum {
    DXC_ACTION_COMPILE,
    DXC_ACTION_PREPROCESS,
    DXC_ACTION_DUMP_BINARY,
    DXC_ACTION_LINK,
} DxcAction;

/* Owns everything in it; the line borrows from the words. */
typedef struct {
    StringList words;
    DxcLine line;
    DxcAction action;
    char *input;
    char *text_file; /* where preprocessed text or dependencies go; NULL for standard output */
    Buffer option_warnings;
} DxcPlan;

/* Whether the command ends by writing or printing the disassembly. */
bool dxc_plan_disassembles(const DxcPlan *plan);

void dxc_write_outputs(const DxcPlan *plan, const scd_result *result, Report *report);

/* For commands that hand DXC its arguments but write their own files. Refuses an argument that
 * names a file which nothing would write, and recommends `instead`. */
bool dxc_check_files_are_written(const scd_request *request, const char *instead, Report *report);
