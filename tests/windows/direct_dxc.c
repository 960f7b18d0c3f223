/* direct-dxc ARGUMENTS: calls the DLL in SHADERCD_DXC with dxc's arguments and its own include
 * handler, prints the diagnostics, and writes -Fo; or does -dumpbin FILE. It is the reference where
 * there is no dxc.exe. The source is the last argument that names a file, but for that of -Fo. */
#include <stdio.h>
#include <string.h>

#include "passes/dxc/com.h"
#include "support/file.h"
#include "support/library.h"
#include "support/process.h"

enum {
    SLOT_COMPILE = 3,
    SLOT_DISASSEMBLE = 4,
    SLOT_DEFAULT_INCLUDE_HANDLER = 9,
};

static Com *call(Bytes source, bool disassembles, wchar_t **arguments, uint32_t count)
{
    typedef HResult Compile(Com *, const DxcBuffer *, wchar_t **, uint32_t, Com *, const Guid *,
                            Com **);
    typedef HResult Disassemble(Com *, const DxcBuffer *, const Guid *, Com **);
    CreateInstance *create =
        library_symbol(library_open(environment_value("SHADERCD_DXC")), "DxcCreateInstance");
    Com *utils = NULL, *compiler = NULL, *includes = NULL, *result = NULL;

    if (!create || create(&CLSID_DXC_UTILS, &IID_DXC_UTILS, &utils) < 0 ||
        create(&CLSID_DXC_COMPILER, &IID_DXC_COMPILER3, &compiler) < 0)
        return NULL;
    COM_METHOD(HResult(Com *, Com **), utils, SLOT_DEFAULT_INCLUDE_HANDLER)(utils, &includes);
    const DxcBuffer input = {source.data, source.size, CODE_PAGE_UNKNOWN};
    if (disassembles)
        COM_METHOD(Disassemble, compiler, SLOT_DISASSEMBLE)(compiler, &input, &IID_DXC_RESULT,
                                                            &result);
    else
        COM_METHOD(Compile, compiler, SLOT_COMPILE)(compiler, &input, arguments, count, includes,
                                                    &IID_DXC_RESULT, &result);
    return result;
}

static Bytes take(Com *result, size_t slot)
{
    Com *blob = NULL;

    COM_METHOD(HResult(Com *, Com **), result, slot)(result, &blob);
    return com_blob_bytes(blob);
}

int main(int count, char **words_as_given)
{
    char **words = process_begin(&count, words_as_given);
    wchar_t **arguments = memory_zeroed((size_t)count, sizeof *arguments);
    const char *input = "", *output = NULL;
    bool disassembles = count > 1 && strcmp(words[1], "-dumpbin") == 0;
    Buffer source = {};
    HResult status = COM_FAILED;

    for (int i = 1; i < count; i++) {
        arguments[i - 1] = com_widen(words[i]);
        if (strcmp(words[i - 1], "-Fo") == 0)
            output = words[i];
        else if (words[i][0] != '-' && file_facts(words[i]).kind == KIND_FILE)
            input = words[i];
    }
    Com *result = file_read(input, SIZE_MAX, &source)
                      ? NULL
                      : call(buffer_bytes(&source), disassembles, arguments, (uint32_t)count - 1);
    if (!result)
        process_end(2);

    Bytes errors = take(result, OPERATION_ERRORS);
    file_write_descriptor(2, (Bytes){errors.data, strnlen(errors.data, errors.size)});
    if (disassembles)
        file_write_descriptor(1, take(result, OPERATION_OBJECT));
    COM_METHOD(HResult(Com *, HResult *), result, OPERATION_STATUS)(result, &status);
    process_end(status < 0 || (output && file_replace(output, take(result, OPERATION_OBJECT))));
}
