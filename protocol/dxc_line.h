/* The grammar of dxc's command line, which the drop-in and the "dxc-argument" option share.
 * A DxcLine borrows the words that it was read from. */
#pragma once

#include "protocol/request.h"

/* How dxc words a failure that is not the shader's. It opens the diagnostics when the options are
 * at fault, and the message otherwise. */
#define DXC_FAILED "dxc failed : "
#define DXC_FAILED_WITH_CODE DXC_FAILED "error code "

/* What an option means to us; most mean nothing, and are only handed on. */
typedef enum {
    DXC_OTHER,
    DXC_INPUT,
    DXC_UNKNOWN,
    DXC_UNSERVED,
    DXC_ALLOW_UNKNOWN,
    DXC_ASSEMBLY_FILE,
    DXC_BYTE_OFFSETS,
    DXC_COLOR,
    DXC_DEBUG_FILE,
    DXC_DEBUG_INFO,
    DXC_DEFINE,
    DXC_DEPENDENCIES,
    DXC_DEPENDENCIES_BESIDE,
    DXC_DEPENDENCIES_FILE,
    DXC_DUMP_AST,
    DXC_DUMP_BINARY,
    DXC_DUMP_TEXT,
    DXC_ENCODING,
    DXC_ENTRY,
    DXC_ERRORS_FILE,
    DXC_EXTRACT_ROOT_SIGNATURE,
    DXC_HASH_FILE,
    DXC_HEADER_FILE,
    DXC_HELP,
    DXC_INCLUDE_DIR,
    DXC_LEGACY_LAYOUT,
    DXC_LINK,
    DXC_NO_WARNINGS,
    DXC_OBJECT_FILE,
    DXC_PREPROCESS,
    DXC_PREPROCESS_OLD,
    DXC_PREPROCESSED_FILE,
    DXC_PRIVATE_FILE,
    DXC_PROFILE,
    DXC_RECOMPILE,
    DXC_REFLECTION_FILE,
    DXC_ROOT_SIGNATURE_FILE,
    DXC_SET_PRIVATE,
    DXC_SET_ROOT_SIGNATURE,
    DXC_SHOW_INCLUDES,
    DXC_SOURCE_PDB,
    DXC_SPIRV,
    DXC_STRIP_DEBUG,
    DXC_STRIP_PRIVATE,
    DXC_STRIP_ROOT_SIGNATURE,
    DXC_TIME_REPORT,
    DXC_TIME_TRACE,
    DXC_VARIABLE,
    DXC_VERBOSE,
    DXC_VERIFY_ROOT_SIGNATURE,
    DXC_VERSION,
    DXC_ROLE_COUNT,
} DxcRole;

typedef enum {
    DXC_FLAG,
    DXC_SEPARATE, /* the value is the next word, or follows spaces in this one */
    DXC_EITHER,   /* as DXC_SEPARATE, or joined to the name */
    DXC_JOINED,
    DXC_ONE_WORD,
    DXC_TWO_WORDS,
    DXC_FOUR_WORDS,
} DxcShape;

enum {
    DXC_SLASH = 1,      /* may start with "/" as well as "-" */
    DXC_TWO_DASHES = 2, /* starts with "--" */
    DXC_PROGRAM = 4,    /* the library does not know it */
    DXC_COMMAND = 8,    /* the same, and it has no meaning outside a command line */
    /* Reads no macro by name and no file, leaves preprocessing alone but for predefined macros, and
     * lets no path, position, comment or unused define reach the outputs. */
    DXC_SHAREABLE = 16,
    /* With it, the names of outputs or the order of arguments reach what the library gives. */
    DXC_VERBATIM = 32,
};

typedef struct {
    const char *name;
    DxcShape shape;
    unsigned traits;
    DxcRole role;
} DxcOption;

/* In strcmp order. */
extern const DxcOption dxc_options[];
extern const size_t dxc_option_count;

typedef struct {
    const DxcOption *option; /* inputs and unknown flags have one too, with an empty name */
    char *const *words;
    size_t word_count;
    const char *value; /* the first; "" for a flag */
} DxcArgument;

typedef struct {
    DxcArgument *arguments;
    size_t count;
    const char *last[DXC_ROLE_COUNT]; /* each role's last value; NULL if absent or left empty */
    unsigned traits;                  /* of all the options together */
    const char *incomplete;           /* an option at the end that lacks a value, or NULL */
} DxcLine;

void dxc_line_read(DxcLine *line, const StringList *words);
void dxc_line_free(DxcLine *line);

bool dxc_line_preprocesses(const DxcLine *line);
bool dxc_line_lists_dependencies(const DxcLine *line);
/* Whether the "object" is text that dxc prints even when the compile fails. */
bool dxc_line_dumps_text(const DxcLine *line);

/* Whether dxc would take the word for a file name. */
bool dxc_word_is_input(const char *word);

/* Whether the source is a container or a PDB, for -dumpbin, -link or -recompile. */
bool dxc_request_takes_binary(const Request *request);

/* Whether dxc raises the profile to shader model 6.0. */
bool dxc_profile_is_promoted(const char *profile);
