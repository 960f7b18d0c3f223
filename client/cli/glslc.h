/* A glslc command line, as glslc_options.c reads it and glslc_output.c answers it.
 * Messages are in glslc's words, since editors and scripts match them. */
#pragma once

#include "client/cli/command.h"

typedef enum {
    GLSLC_EMIT_BINARY,
    GLSLC_EMIT_ASSEMBLY,
    GLSLC_EMIT_PREPROCESSED,
} GlslcEmit;

typedef enum {
    GLSLC_FORMAT_UNSET,
    GLSLC_FORMAT_BINARY,
    GLSLC_FORMAT_NUMBERS,
    GLSLC_FORMAT_C,
    GLSLC_FORMAT_WGSL,
} GlslcFormat;

typedef enum {
    GLSLC_RULE_NONE,
    GLSLC_RULE_AS_OUTPUT, /* -M */
    GLSLC_RULE_AS_FILE,   /* -MD */
} GlslcRule;

typedef struct {
    char *path;       /* "-" for standard input */
    bool has_request; /* without, there is nothing to do but open the file */
} GlslcInput;

/* What decides where results go. It starts as {} and owns its strings; those not given are
 * NULL. */
typedef struct {
    GlslcInput *inputs;
    size_t input_count;
    GlslcEmit emit;
    GlslcFormat format;
    GlslcRule rule;
    bool separately; /* -c, -S or -E: each input has an output of its own */
    char *output;
    char *rule_file;
    char *rule_target;
} GlslcPlan;

/* One input file, under the flags that come before it. */
typedef struct {
    const char *path;
    const char *stage, *language, *entry; /* NULL when not given */
} GlslcSource;

typedef struct {
    const char *name, *value;
} GlslcSetting;

/* What decides the requests. Its strings are borrowed from the arguments, except in the lists. */
typedef struct {
    GlslcSource *sources;
    GlslcSetting *settings; /* options of the pass, in the order given */
    const char **defines, **include_dirs;
    size_t source_count, setting_count, define_count, include_dir_count;
    StringList limits, binding_bases, resource_bindings;
    bool wants_version;
} GlslcOptions;

/* Both structs start as {}. False when the report is already the whole answer, apart from a
 * version that is wanted. Free the options either way. */
bool glslc_options_read(const StringList *arguments, GlslcOptions *options, GlslcPlan *plan,
                        Report *report);
void glslc_options_free(GlslcOptions *options);

/* Adds "glslc: error: ..." and raises the exit code to 1. Returns false. */
PRINTF_LIKE(2, 3) bool glslc_error(Report *report, const char *format, ...);

/* Reads a file, or standard input for "-". A failure is reported. */
bool glslc_read_file(const char *path, Buffer *contents, Report *report);

/* The stage's file extension, from that or from its long name; NULL when it is no stage. */
const char *glslc_stage(const char *name);

/* Adds "Name value" to `limits` for each pair in `text`. `flag` is for the error message. */
bool glslc_read_limits(const char *flag, Bytes text, StringList *limits, Report *report);
void glslc_show_limits(Buffer *out);

/* Adds the files that the plan will write. */
void glslc_list_outputs(const GlslcPlan *plan, StringList *outputs);

/* `results` has an entry for each input with a request. */
void glslc_write_outputs(const GlslcPlan *plan, scd_result *const *results, Report *report);
