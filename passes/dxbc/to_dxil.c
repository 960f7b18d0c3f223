/* Converts DXBC to DXIL by way of HLSL and DXC. Gives a signed container whose interface equals the
 * source's, or fails by naming what would differ. Where Windows has its own converter, that does it
 * instead, unless the job names a toolchain. */

#include <string.h>

#include "passes/dxbc/compare.h"
#include "passes/dxbc/converter.h"
#include "passes/dxbc/hlsl/hlsl.h"
#include "passes/dxbc/reassemble.h"
#include "passes/dxc/compiler.h"

typedef struct {
    const PassContext *context;
    Result *result;
    DxbcShader source;
    bool *keep;          /* for each binding, whether DXC has to be kept from dropping it */
    Interface converted; /* of the result's object */
    bool is_signed;
} Conversion;

static bool read_object(Conversion *conversion)
{
    Bytes object = buffer_bytes(&result_output(conversion->result, OUTPUT_OBJECT)->data);
    Container container;

    interface_free(&conversion->converted);
    if (!container_open(&container, object, conversion->result))
        return false;
    conversion->is_signed = container.has_checksum;
    return interface_of_dxil(&conversion->converted, &container, conversion->result);
}

/* Turns an error about text that the user never saw into a refusal, with DXC's first reason. */
static bool refuse_as_rejected(Result *result, const char *what)
{
    const char *reason = strstr(buffer_string(&result->diagnostics), "error: ");

    if (reason && string_starts_with(reason, "error: validation errors"))
        reason = strstr(reason + 1, "error: ");
    if (result->status != STATUS_COMPILE_ERROR || !reason)
        return false;
    reason += strlen("error: ");
    return result_fail(result, STATUS_COMPILE_ERROR,
                       "cannot convert this shader, since DXC rejects %s: %.*s", what,
                       (int)strcspn(reason, "\n"), reason);
}

static bool compile(Conversion *conversion)
{
    Result *result = conversion->result;
    StringList arguments = {};
    Buffer text = {};

    hlsl_add_arguments(&conversion->source, &arguments);
    string_list_add(&arguments, "-no-warnings");

    bool is_done =
        hlsl_write(&conversion->source, conversion->keep, &text, result) &&
        (dxc_compile_text(conversion->context, buffer_bytes(&text), &arguments, result) ||
         refuse_as_rejected(result, "the HLSL for it (see convert --to hlsl)")) &&
        read_object(conversion);

    buffer_free(&text);
    string_list_free(&arguments);
    return is_done;
}

/* DXC sees through more dead code than FXC did. True when it dropped a binding. */
static bool note_dropped_bindings(Conversion *conversion)
{
    const Interface *source = &conversion->source.interface;
    bool any = false;

    for (size_t i = 0; i < source->binding_count; i++) {
        conversion->keep[i] = !interface_has_binding(&conversion->converted, &source->bindings[i]);
        any |= conversion->keep[i];
    }
    return any;
}

static bool convert(Conversion *conversion)
{
    const Interface *source = &conversion->source.interface;
    Result *result = conversion->result;

    conversion->keep = memory_zeroed(source->binding_count, sizeof(bool));
    if (!compile(conversion) || (note_dropped_bindings(conversion) && !compile(conversion)))
        return false;

    char *difference = interface_difference(source, &conversion->converted);
    if (difference) {
        free(difference);
        if (!reassemble_like(conversion->context, source, result))
            return refuse_as_rejected(result, "its registers or its root signature");
        if (!read_object(conversion))
            return false;
        difference = interface_difference(source, &conversion->converted);
    }
    if (difference)
        result_fail(result, STATUS_COMPILE_ERROR, "cannot convert this shader faithfully: %s",
                    difference);
    else if (!conversion->is_signed)
        result_fail(result, STATUS_BAD_REQUEST,
                    "this DXC does not sign DXIL; conversion needs 1.8.2502 or later");
    free(difference);
    return result->status == STATUS_OK;
}

static bool run(const PassContext *context, Bytes input, Result *result)
{
    if (converter_path() && !context->request->toolchain)
        return converter_run(context, input, result);

    Conversion conversion = {.context = context, .result = result};
    bool is_done = dxbc_shader_read(&conversion.source, input, result) && convert(&conversion);

    if (!is_done && result_output(result, OUTPUT_OBJECT))
        result_set_output(result, OUTPUT_OBJECT, bytes_of_string(""));
    interface_free(&conversion.converted);
    free(conversion.keep);
    dxbc_shader_free(&conversion.source);
    return is_done;
}

static char *version(void)
{
    return converter_path() ? string_copy(converter_path()) : dxc_version();
}

static void warm(const Request *dialect)
{
    if (!converter_path() || dialect->toolchain)
        dxc_warm(dialect);
}

const Pass pass_dxbc_dxil = {
    .name = "dxbc-to-dxil",
    .summary = "Converts DXBC to DXIL with the same interface",
    .from = FORMAT_DXBC,
    .to = FORMAT_DXIL,
    .version = version,
    .warm = warm,
    .run = run,
};
