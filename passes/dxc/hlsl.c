/* HLSL to DXIL and to SPIR-V. The request's options become a dxc command line, which job.c runs. */
#include <string.h>

#include "passes/dxc/job.h"
#include "protocol/plain_command.h"

#define STAGES                                                                                     \
    "vertex|vert|fragment|frag|compute|comp|geometry|geom|tesscontrol|tesc|tesseval|tese|task|"    \
    "mesh"

/* The DXIL pass declares all but the first. */
static const PassOption options[] = {
    {"target-env", OPTION_TEXT, NULL, "The environment that the SPIR-V is for, such as vulkan1.2"},
    {"entry", OPTION_TEXT, NULL, "The entry point; main by default"},
    {"profile", OPTION_TEXT, NULL, "The stage and shader model, such as ps_6_0 or lib_6_3"},
    {"stage", OPTION_TEXT, STAGES, "The stage; without a profile, its lowest shader model is used"},
    {"optimize", OPTION_TEXT, "none|size|performance", "What to optimize for"},
    {"debug", OPTION_FLAG, NULL, "Generate debug info"},
    {"dxc-argument", OPTION_LIST, NULL, "One word of a dxc command line"},
    {},
};

static bool compile_request(const PassContext *context, Bytes source, bool is_spirv, Result *result)
{
    const Request *request = context->request;
    DxcJob job = {
        .context = context, .result = result, .outputs = &request->outputs, .source = source};
    StringList raw = {};

    for (size_t index = 0; index < request->option_count; index++) {
        if (strcmp(request->options[index].name, "dxc-argument") == 0)
            string_list_add(&raw, request->options[index].value);
    }

    bool says_spirv = string_list_has(&raw, "-spirv");

    if (says_spirv && !is_spirv) {
        string_list_free(&raw);
        return result_fail(result, STATUS_BAD_REQUEST,
                           "the dxc argument -spirv contradicts the target, which is DXIL");
    }
    if (is_spirv && !says_spirv)
        string_list_add(&job.words, "-spirv");
    dxc_declared_words(request, is_spirv, &job.words);
    job.declared_word_count = job.words.count;
    string_list_add_all(&job.words, &raw);
    string_list_free(&raw);
    return dxc_job_run(&job, request->path && *request->path ? request->path : "hlsl.hlsl");
}

static bool compile_to_dxil(const PassContext *context, Bytes source, Result *result)
{
    return compile_request(context, source, false, result);
}

static bool compile_to_spirv(const PassContext *context, Bytes source, Result *result)
{
    return compile_request(context, source, true, result);
}

const Pass pass_hlsl_dxil = {
    .name = "hlsl-dxil",
    .summary = "Compiles HLSL to DXIL with DXC",
    .from = FORMAT_HLSL,
    .to = FORMAT_DXIL,
    .options = options + 1,
    .outputs = "disassembly|remarks|time-report|time-trace|pdb|dxc-reflection|root-signature|hash|"
               "private|extracted-root-signature|edited",
    .version = dxc_version,
    .warm = dxc_warm,
    .run = compile_to_dxil,
};

const Pass pass_hlsl_spirv = {
    .name = "hlsl-spirv",
    .summary = "Compiles HLSL to SPIR-V with DXC",
    .from = FORMAT_HLSL,
    .to = FORMAT_SPIRV,
    .options = options,
    .outputs = "disassembly|remarks|time-report|time-trace",
    .version = dxc_version,
    .warm = dxc_warm,
    .run = compile_to_spirv,
};
