#include "passes/dxbc/reassemble.h"

#include "passes/dxbc/metadata.h"
#include "passes/dxc/compiler.h"

typedef struct {
    Guid class_id, interface_id;
} Tool;

static const Tool optimizer = {
    {0xae2cd79f, 0xcc22, 0x453f, {0x9b, 0x6b, 0xb1, 0x24, 0xe7, 0xa5, 0x20, 0x4c}},
    {0x25740e2e, 0x9cba, 0x401b, {0x91, 0x19, 0x4f, 0xb4, 0x2f, 0x39, 0xf2, 0x70}}};
static const Tool assembler = {
    {0xd728db68, 0xf903, 0x4f80, {0x94, 0xcd, 0xdc, 0xcf, 0x76, 0xec, 0x71, 0x51}},
    {0x091f7a26, 0x1c1f, 0x4948, {0x90, 0x4b, 0xe6, 0xe3, 0xa8, 0xa7, 0x71, 0xd5}}};
static const Tool validator = {
    {0x8ca3e215, 0xf728, 0x4cf3, {0x8c, 0xdd, 0x88, 0xaf, 0x91, 0x75, 0x87, 0xa1}},
    {0xa6e82bd2, 0x1fd7, 0x4826, {0x98, 0x11, 0x28, 0x57, 0xe7, 0x97, 0xf4, 0x9a}}};

enum {
    OPTIMIZER_RUN = 5,
    ASSEMBLER_ASSEMBLE = 3,
    VALIDATOR_VALIDATE = 3,
    VALIDATOR_SIGN_IN_PLACE = 1,
};

/* Replaces *module with what the passes make of it: bitcode, or text if the last pass is -S. */
static bool run_passes(const PassContext *context, Buffer *module, const wchar_t *const *passes,
                       uint32_t count, Result *result)
{
    typedef HResult Run(Com *, Com *, const wchar_t *const *, uint32_t, Com **bitcode, Com **text);
    Com *tool = dxc_create(context, &optimizer.class_id, &optimizer.interface_id, result);

    if (!tool)
        return false;

    Com *input = com_blob_new(buffer_bytes(module)), *bitcode = NULL, *text = NULL;
    HResult status =
        COM_METHOD(Run, tool, OPTIMIZER_RUN)(tool, input, passes, count, &bitcode, &text);

    buffer_free(module);
    if (wcscmp(passes[count - 1], L"-S") == 0)
        buffer_append_bytes(module, com_blob_bytes(text));
    else
        buffer_append_bytes(module, com_blob_bytes(bitcode));
    com_release(text);
    com_release(bitcode);
    com_release(input);
    com_release(tool);
    return status >= 0 ||
           result_fail(result, STATUS_COMPILE_ERROR,
                       "cannot convert the signatures: DXC's optimizer failed with 0x%08x",
                       (unsigned)status);
}

/* Takes over the operation, and gives its main output; NULL, with its errors noted, if it failed.
 */
static Com *take_outcome(Com *operation, Result *result)
{
    HResult status = COM_FAILED;
    Com *blob = NULL;

    if (!operation)
        return NULL;
    COM_METHOD(HResult(Com *, HResult *), operation, OPERATION_STATUS)(operation, &status);
    COM_METHOD(HResult(Com *, Com **), operation, status < 0 ? OPERATION_ERRORS : OPERATION_OBJECT)
    (operation, &blob);
    com_release(operation);
    if (status >= 0)
        return blob;
    buffer_printf(&result->diagnostics, "%.*s\n", (int)com_blob_bytes(blob).size,
                  com_blob_bytes(blob).data);
    com_release(blob);
    return NULL;
}

static bool assemble_and_sign(const PassContext *context, Bytes bitcode, Result *result)
{
    Com *assembling = dxc_create(context, &assembler.class_id, &assembler.interface_id, result);
    Com *validating = dxc_create(context, &validator.class_id, &validator.interface_id, result);
    Com *input = com_blob_new(bitcode), *operation = NULL, *container = NULL,
        *signed_container = NULL;

    if (assembling && validating) {
        COM_METHOD(HResult(Com *, Com *, Com **), assembling, ASSEMBLER_ASSEMBLE)
        (assembling, input, &operation);
        container = take_outcome(operation, result);
    }
    if (container) {
        operation = NULL;
        COM_METHOD(HResult(Com *, Com *, uint32_t, Com **), validating, VALIDATOR_VALIDATE)
        (validating, container, VALIDATOR_SIGN_IN_PLACE, &operation);
        signed_container = take_outcome(operation, result);
    }
    if (signed_container)
        result_set_output(result, OUTPUT_OBJECT, com_blob_bytes(signed_container));
    else if (result->status == STATUS_OK)
        result_fail(result, STATUS_COMPILE_ERROR,
                    "cannot convert the signatures: DXC does not assemble them");
    com_release(signed_container);
    com_release(container);
    com_release(input);
    com_release(validating);
    com_release(assembling);
    return result->status == STATUS_OK;
}

bool reassemble_like(const PassContext *context, const Interface *source, Result *result)
{
    static const wchar_t *const print[] = {L"-S"};
    /* The table of which inputs reach which outputs goes by register, so it is made anew. */
    static const wchar_t *const refresh[] = {L"-hlsl-dxilload", L"-viewid-state",
                                             L"-hlsl-dxilemit"};
    Buffer module = {}, edited = {};

    buffer_append_bytes(&module, buffer_bytes(&result_output(result, OUTPUT_OBJECT)->data));

    bool is_done =
        run_passes(context, &module, print, COUNT_OF(print), result) &&
        (metadata_restore(bytes_of_string(buffer_string(&module)), source, &edited) ||
         result_fail(result, STATUS_COMPILE_ERROR,
                     "cannot convert the signatures: this DXC prints DXIL in an unknown form")) &&
        run_passes(context, &edited, refresh, COUNT_OF(refresh), result) &&
        assemble_and_sign(context, buffer_bytes(&edited), result);

    buffer_free(&edited);
    buffer_free(&module);
    return is_done;
}
