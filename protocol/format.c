#include "protocol/format.h"

#include <strings.h>

#include "support/file.h"

static const struct {
    const char *name;
    bool binary;
    const char *extensions[6];
} formats[FORMAT_COUNT] = {
    [FORMAT_UNKNOWN] = {"unknown", false, {NULL}},
    [FORMAT_GLSL] = {"glsl", false, {"glsl"}},
    [FORMAT_HLSL] = {"hlsl", false, {"hlsl", "hlsli", "fx", "fxh", "usf"}},
    [FORMAT_SPIRV] = {"spirv", true, {"spv", "spirv"}},
    [FORMAT_SPIRV_ASM] = {"spirv-asm", false, {"spvasm"}},
    [FORMAT_DXBC] = {"dxbc", true, {"dxbc", "cso"}},
    [FORMAT_DXIL] = {"dxil", true, {"dxil"}},
    [FORMAT_MSL] = {"msl", false, {"metal", "msl"}},
    [FORMAT_ESSL] = {"essl", false, {"essl"}},
    [FORMAT_REFLECTION] = {"reflection", false, {"json"}},
    [FORMAT_SLANG] = {"slang", false, {"slang"}},
};

const char *format_name(Format format)
{
    return formats[format].name;
}

Format format_from_name(const char *name)
{
    for (Format format = FORMAT_UNKNOWN + 1; format < FORMAT_COUNT; format++)
        if (strcasecmp(formats[format].name, name) == 0)
            return format;
    return FORMAT_UNKNOWN;
}

bool format_is_binary(Format format)
{
    return formats[format].binary;
}

/* DXIL and DXBC share a container, and differ in the part that holds the code. */
static Format container_format(Bytes container)
{
    enum {
        PART_COUNT_AT = 28,
        PART_OFFSETS_AT = 32,
        MOST_PARTS_TRIED = 64
    };
    uint32_t count = 0, offset;

    bytes_read_u32(container, PART_COUNT_AT, &count);
    for (size_t i = 0; i < count && i < MOST_PARTS_TRIED; i++)
        if (bytes_read_u32(container, PART_OFFSETS_AT + 4 * i, &offset) &&
            bytes_start_with(bytes_skip(container, offset), "DXIL"))
            return FORMAT_DXIL;
    return FORMAT_DXBC;
}

Format format_from_magic(Bytes contents)
{
    if (bytes_start_with(contents, "\x03\x02\x23\x07") ||
        bytes_start_with(contents, "\x07\x23\x02\x03"))
        return FORMAT_SPIRV;
    if (bytes_start_with(contents, "DXBC"))
        return container_format(contents);
    if (bytes_start_with(bytes_without_bom(contents), "; SPIR-V"))
        return FORMAT_SPIRV_ASM;
    return FORMAT_UNKNOWN;
}

Format format_from_path(const char *path)
{
    const char *extension = path_extension(path);

    for (Format format = 0; format < FORMAT_COUNT; format++)
        for (const char *const *each = formats[format].extensions; *each; each++)
            if (strcasecmp(*each, extension) == 0)
                return format;
    return FORMAT_UNKNOWN;
}
