/* libdxcompiler for the pool, from SHADERCD_DXC. Each thread keeps one compiler object. */
#include <locale.h>
#include <string.h>

#include "passes/dxc/com.h"
#include "support/library.h"
#include "tests/bench/pool.h"

enum {
    SLOT_COMPILE = 3,
    SLOT_GET_STATUS = 3,
    SLOT_GET_RESULT = 4,
    SLOT_DEFAULT_INCLUDE_HANDLER = 9,
};

static const Guid CLSID_DXC_COMPILER = {
    0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const Guid IID_DXC_COMPILER3 = {
    0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const Guid IID_DXC_RESULT = {
    0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};

static HResult (*create_instance)(const Guid *class_id, const Guid *interface_id, Com **object);

void pool_load_compiler(void)
{
    const char *path = getenv("SHADERCD_DXC");
    /* NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the user chooses the library */
    void *library = path ? library_open(path) : NULL;

    if (!library)
        job_give_up("cannot load SHADERCD_DXC: %s", path ? library_error() : "it is not set");
    *(void **)&create_instance = library_symbol(library, "DxcCreateInstance");
    if (!create_instance)
        job_give_up("%s is not DXC", path);
    setlocale(LC_CTYPE, "C.UTF-8");
}

static Com *create(const Guid *class_id, const Guid *interface_id)
{
    Com *object = NULL;

    if (create_instance(class_id, interface_id, &object) < 0)
        job_give_up("DxcCreateInstance failed");
    return object;
}

static void write_object(const Job *job, Com *result)
{
    HResult status = COM_FAILED;
    Com *blob = NULL;

    COM_METHOD(HResult(Com *, HResult *), result, SLOT_GET_STATUS)(result, &status);
    if (status >= 0 &&
        COM_METHOD(HResult(Com *, Com **), result, SLOT_GET_RESULT)(result, &blob) >= 0)
        job_write_output(job, com_blob_bytes(blob));
    com_release(blob);
}

void pool_compile(const Job *job, Bytes source)
{
    typedef HResult Compile(Com *, const DxcBuffer *, wchar_t **, uint32_t, Com *, const Guid *,
                            Com **);
    static _Thread_local Com *compiler, *includes;
    size_t count = job->count - FIELD_ARGUMENTS;
    wchar_t **arguments = memory_zeroed(count, sizeof *arguments);
    DxcBuffer text = {source.data, source.size, CODE_PAGE_UNKNOWN};
    Com *result = NULL;

    if (!compiler) {
        Com *utils = create(&CLSID_DXC_UTILS, &IID_DXC_UTILS);

        compiler = create(&CLSID_DXC_COMPILER, &IID_DXC_COMPILER3);
        COM_METHOD(HResult(Com *, Com **), utils, SLOT_DEFAULT_INCLUDE_HANDLER)(utils, &includes);
        com_release(utils);
    }
    for (size_t i = 0; i < count; i++)
        arguments[i] = com_widen(job->fields[FIELD_ARGUMENTS + i]);
    if (COM_METHOD(Compile, compiler, SLOT_COMPILE)(compiler, &text, arguments, (uint32_t)count,
                                                    includes, &IID_DXC_RESULT, &result) >= 0)
        write_object(job, result);
    com_release(result);
    for (size_t i = 0; i < count; i++)
        free(arguments[i]);
    free(arguments);
}
