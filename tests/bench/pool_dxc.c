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

static CreateInstance *create_instance;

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
