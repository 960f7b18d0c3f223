/* Holds what a command line or a line of a ShaderMake config gave, by flag. */
#pragma once

#include "client/cli/flags.h"

/* The flags of `build`, of ShaderMake and of a config's lines. */
typedef enum {
    ARG_OPERAND,
    ARG_IGNORED,
    ARG_WATCH,
    ARG_DRY_RUN,
    ARG_REPORT,
    ARG_TRACE,
    ARG_VERIFY,
    ARG_EXPLAIN,
    ARG_NO_CACHE,
    ARG_SCHEMA,
    ARG_OUT,
    ARG_PLATFORM,
    ARG_BINARY,
    ARG_HEADER,
    ARG_BINARY_BLOB,
    ARG_HEADER_BLOB,
    ARG_COMPILER,
    ARG_MODEL,
    ARG_LEVEL,
    ARG_EXTRA,
    ARG_EXTRA_DXIL,
    ARG_EXTRA_SPIRV,
    ARG_PDB,
    ARG_EMBED_PDB,
    ARG_STRIP_REFLECTION,
    ARG_SLANG,
    ARG_INCLUDE,
    ARG_DEFINE,
    ARG_SOURCE_DIR,
    ARG_EXTENSION,
    ARG_FLATTEN,
    ARG_IGNORE_CONFIG_DIR,
    ARG_LAYOUT,
    ARG_VULKAN,
    ARG_SPIRV_EXTENSION,
    ARG_S_SHIFT,
    ARG_T_SHIFT,
    ARG_B_SHIFT,
    ARG_U_SHIFT,
    ARG_NO_SHIFTS,
    ARG_PROFILE,
    ARG_ENTRY,
    ARG_SUFFIX,
    ARG_WERROR,
    ARG_ALL_BOUND,
    ARG_ROW_MAJOR,
    ARG_HLSL_2021,
    ARG_COUNT,
} Arg;

/* Every value given, by flag. It starts as {}. */
typedef struct {
    StringList values[ARG_COUNT];
} Args;

/* False when the report is the whole answer. */
bool args_read(Args *args, FlagReader *reader);
const char *args_last(const Args *args, Arg arg, const char *otherwise);
bool args_have(const Args *args, Arg arg);
void args_free(Args *args);
