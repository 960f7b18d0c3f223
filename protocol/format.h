/* The formats that passes read and write, and how an input's format is told. */
#pragma once

#include "support/bytes.h"

typedef enum {
    FORMAT_UNKNOWN,
    FORMAT_GLSL,
    FORMAT_HLSL,
    FORMAT_SPIRV,
    FORMAT_SPIRV_ASM,
    FORMAT_DXBC,
    FORMAT_DXIL,
    FORMAT_MSL,
    FORMAT_ESSL,
    FORMAT_REFLECTION,
    FORMAT_SLANG, /* known only so that it can be refused by name */
    FORMAT_COUNT,
} Format;

const char *format_name(Format format);
/* In any letter case; FORMAT_UNKNOWN when there is no such format. */
Format format_from_name(const char *name);
bool format_is_binary(Format format);

/* Both give FORMAT_UNKNOWN where they cannot tell. */
Format format_from_magic(Bytes contents);
Format format_from_path(const char *path);
