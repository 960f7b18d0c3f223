#include "passes/dxbc/converter.h"

#include <string.h>

#include "passes/dxbc/checksum.h"
#include "passes/dxc/com.h"
#include "support/library.h"
#include "support/win32.h"

static const Guid CLSID_CONVERTER = {
    0x4900391e, 0xb752, 0x4edd, {0xa8, 0x85, 0x6f, 0xb7, 0x6e, 0x25, 0xad, 0xdb}};
static const Guid IID_CONVERTER = {
    0x5f956ed5, 0x78d1, 0x4b15, {0x82, 0x47, 0xf7, 0x18, 0x76, 0x14, 0xa0, 0x41}};

enum {
    CONVERTER_CONVERT = 3
};

typedef HResult Convert(Com *, const void *dxbc, uint32_t size, const wchar_t *options, void **dxil,
                        uint32_t *dxil_size, wchar_t **diagnostics);

static struct {
    char *path;
    CreateInstance *create;
    void(WINAPI *free_output)(void *block);
} loaded;

static bool convert(Bytes dxbc, Result *result)
{
    Com *converter = NULL;
    void *dxil = NULL;
    uint32_t size = 0;
    wchar_t *diagnostics = NULL;
    HResult status = loaded.create(&CLSID_CONVERTER, &IID_CONVERTER, &converter);

    if (status >= 0)
        status = COM_METHOD(Convert, converter, CONVERTER_CONVERT)(
            converter, dxbc.data, (uint32_t)dxbc.size, NULL, &dxil, &size, &diagnostics);

    char *text = diagnostics ? com_narrow(diagnostics) : NULL;
    buffer_append_string(&result->diagnostics, text ? text : "");
    if (status >= 0 && dxil)
        result_set_output(result, OUTPUT_OBJECT, (Bytes){dxil, size});
    else
        result_fail(result, STATUS_COMPILE_ERROR,
                    "dxilconv.dll cannot convert this shader (0x%08x)", (unsigned)status);
    free(text);
    loaded.free_output(diagnostics);
    loaded.free_output(dxil);
    com_release(converter);
    return result->status == STATUS_OK;
}

#define TAG(text) ((text)[0] | (text)[1] << 8 | (text)[2] << 16 | (text)[3] << 24)

/* Its first conversion registers its passes. This one is of a compute shader that only returns. */
static bool warm(void)
{
    enum {
        COVERED = 1 + CHECKSUM_WORDS
    };
    /* clang-format off */
    uint32_t words[] = {
        TAG("DXBC"), 0, 0, 0, 0, 1, 116, 3, 44, 60, 76,
        TAG("ISGN"), 8, 0, 8,
        TAG("OSGN"), 8, 0, 8,
        TAG("SHEX"), 32, 0x00050050, 8, 0x0100086a, 0x0400009b, 1, 1, 1, 0x0100003e,
    };
    /* clang-format on */
    const Bytes dxbc = {(const char *)words, sizeof words};
    Result result = {};

    checksum_compute(bytes_skip(dxbc, COVERED * sizeof *words), &words[1]);
    bool works = convert(dxbc, &result);
    result_free(&result);
    return works;
}

void converter_load(void)
{
    HMODULE library = LoadLibraryExW(
        L"dxilconv.dll", NULL, LOAD_LIBRARY_SEARCH_APPLICATION_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32);

    if (!library)
        return;
    loaded.create = library_symbol(library, "DxcCreateInstance");
    loaded.free_output = library_symbol(
        LoadLibraryExW(L"ole32.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32), "CoTaskMemFree");
    if (loaded.create && loaded.free_output && warm())
        loaded.path = library_holding(library);
}

const char *converter_path(void)
{
    return loaded.path;
}

bool converter_run(const PassContext *context, Bytes dxbc, Result *result)
{
    /* Its memory lies partly in the system's own C++ library, and cannot be put back. */
    if (context->spend_worker)
        context->spend_worker(context->host);
    return convert(dxbc, result);
}
