#include "passes/chain.h"

#include "passes/registry.h"

void chain_warm(const Request *dialect)
{
    Result ignored = {};
    Chain chain;

    if (chain_plan(dialect, &chain, &ignored))
        for (size_t i = 0; i < chain.count; i++)
            if (chain.passes[i]->warm)
                chain.passes[i]->warm(dialect);
    result_free(&ignored);
}

static void copy_object(const Result *result, Buffer *copy)
{
    const Output *object = result_output(result, OUTPUT_OBJECT);

    copy->size = 0;
    if (object)
        buffer_append_bytes(copy, buffer_bytes(&object->data));
}

static bool reflect(const PassContext *context, Format format, Bytes binary, Result *result)
{
    const Pass *const *pass = registry_passes;
    Result reflection = {};

    while (*pass && ((*pass)->from != format || (*pass)->to != FORMAT_REFLECTION))
        pass++;
    if (!*pass)
        return result_fail(result, STATUS_BAD_REQUEST, "there is no binary to reflect on");

    bool ok = (*pass)->run(context, binary, &reflection);
    buffer_append_bytes(&result->diagnostics, buffer_bytes(&reflection.diagnostics));
    if (ok)
        result_set_output(result, OUTPUT_REFLECTION,
                          buffer_bytes(&result_output(&reflection, OUTPUT_OBJECT)->data));
    else
        result_fail(result, reflection.status, "%s",
                    reflection.message ? reflection.message : "reflection failed");
    result_free(&reflection);
    return ok;
}

static void run_passes(const Chain *chain, PassContext *context, Bytes input, bool resuming,
                       Result *result)
{
    Request *request = context->request;
    bool wants_reflection = string_list_has(&request->outputs, OUTPUT_REFLECTION);
    Format binary_format = format_is_binary(request->from) ? request->from : FORMAT_UNKNOWN;
    Buffer between = {}, binary = {};
    bool ok = true;

    if (wants_reflection && binary_format)
        buffer_append_bytes(&binary, input);
    for (size_t i = 0; ok && i < chain->count; i++) {
        const Pass *pass = chain->passes[i];
        context->is_first = i == 0;
        context->is_last = i + 1 == chain->count;
        if (i > 0) {
            copy_object(result, &between);
            input = buffer_bytes(&between);
            string_list_free(&request->defines);
            string_list_free(&request->include_dirs);
            context->may_pause = false;
        }
        ok = (i == 0 && resuming && pass->resume ? pass->resume : pass->run)(context, input,
                                                                             result) &&
             !result->paused;
        if (ok && wants_reflection && format_is_binary(pass->to)) {
            binary_format = pass->to;
            copy_object(result, &binary);
        }
    }
    if (ok && wants_reflection)
        reflect(context, binary_format, buffer_bytes(&binary), result);
    buffer_free(&between);
    buffer_free(&binary);
}

void chain_run(PassContext *context, Bytes input, bool resuming, Result *result)
{
    Chain chain;

    if (!chain_plan(context->request, &chain, result) ||
        !chain_check(&chain, context->request, result))
        return;
    run_passes(&chain, context, input, resuming, result);

    /* Diagnostics name files and lines, and some name the place of a define among the others. */
    Bytes diagnostics = buffer_bytes(&result->diagnostics);
    if (diagnostics.size || result->status != STATUS_OK)
        result_limit_sharing(result, SHARING_SAME_FILES);
    if (bytes_contain(diagnostics, "<command line>") || bytes_contain(diagnostics, "<built-in>"))
        result_limit_sharing(result, SHARING_SAME_REQUEST);
}
