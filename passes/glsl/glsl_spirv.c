/* Compiles GLSL to SPIR-V with shaderc, as glslc does. Where it may pause, it leaves the optimizer
 * to `resume`, so that permutations which reach the same module are optimized once. */

#include <string.h>

#include "passes/glsl/includes.h"
#include "passes/glsl/optimize.h"
#include "passes/glsl/options.h"
#include "support/file.h"

static shaderc_optimization_level optimization_level(const Request *request)
{
    if (glsl_option_is(request, "optimize", "size"))
        return shaderc_optimization_level_size;
    return glsl_option_is(request, "optimize", "performance")
               ? shaderc_optimization_level_performance
               : shaderc_optimization_level_zero;
}

static bool emits_spirv(const Request *request)
{
    return !request_option(request, "emit") || glsl_option_is(request, "emit", "spirv");
}

static bool reads_glsl(const Request *request)
{
    return !request_option(request, "language") || glsl_option_is(request, "language", "glsl");
}

/* Unless the stage is forced, shaderc first preprocesses the source as a vertex shader, to look for
 * a #pragma shader_stage. That is a quarter of a small compile. Text without these words can hold
 * no such pragma, and reads the same in every stage. */
static bool may_depend_on_stage(Bytes text)
{
    static const char *const words[] = {"pragma", "include", "GL_", "VULKAN", "##", "\\"};

    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (bytes_contain(text, words[i]))
            return true;
    return false;
}

static bool needs_search_for_stage(const Shaderc *shaderc, const Request *request, Bytes source)
{
    for (size_t i = 0; i < request->defines.count; i++)
        if (may_depend_on_stage(bytes_of_string(request->defines.items[i])))
            return true;
    return shaderc->path || !reads_glsl(request) || !emits_spirv(request) ||
           may_depend_on_stage(source);
}

static shaderc_compilation_result_t call_shaderc(const Shaderc *shaderc, const Request *request,
                                                 Bytes source, shaderc_compile_options_t options)
{
    const char *entry = request_option(request, "entry");
    typeof(shaderc_compile_into_spv) *compile = shaderc->compile_into_spv;

    if (glsl_option_is(request, "language", "spirv-asm"))
        return shaderc->assemble_into_spv(shaderc->compiler, source.data, source.size, NULL);
    if (glsl_option_is(request, "emit", "assembly"))
        compile = shaderc->compile_into_spv_assembly;
    if (glsl_option_is(request, "emit", "preprocessed"))
        compile = shaderc->compile_into_preprocessed_text;

    shaderc_shader_kind usual = glsl_shader_kind(request, true);
    shaderc_shader_kind kind =
        glsl_shader_kind(request, needs_search_for_stage(shaderc, request, source));
    for (;; kind = usual) {
        shaderc_compilation_result_t answer =
            compile(shaderc->compiler, source.data, source.size, kind, request->path,
                    entry ? entry : "main", options);
        /* The search would have stopped at the preprocessor's errors, with fewer messages. */
        if (kind == usual ||
            shaderc->result_get_compilation_status(answer) == shaderc_compilation_status_success)
            return answer;
        shaderc->result_release(answer);
    }
}

/* The drop-in, which settles the default stage itself, gets glslc's words. */
static void explain_missing_stage(const Request *request, Buffer *diagnostics)
{
    const char *path = request->path, *extension = path_extension(path);

    if (!request_option(request, "default-stage"))
        buffer_printf(diagnostics,
                      "%s: error: the name does not tell the shader's stage; set the 'stage' "
                      "option, as in --stage fragment, or add #pragma shader_stage\n",
                      path);
    else if (strcmp(extension, "glsl") == 0 || strcmp(extension, "hlsl") == 0)
        buffer_printf(diagnostics,
                      "glslc: error: '%s': .%s file encountered but no -fshader-stage specified "
                      "ahead\n",
                      path, extension);
    else if (strcmp(path, "<stdin>") == 0)
        buffer_append_string(diagnostics, "glslc: error: '-': -fshader-stage required when input "
                                          "is from standard input \"-\"\n");
    else
        buffer_printf(diagnostics,
                      "glslc: error: '%s': file not recognized: File format not recognized\n",
                      path);
}

static bool take_answer(const Shaderc *shaderc, shaderc_compilation_result_t answer,
                        const Request *request, Result *result)
{
    shaderc_compilation_status status = shaderc->result_get_compilation_status(answer);

    result->warning_count += (unsigned)shaderc->result_get_num_warnings(answer);
    result->error_count += (unsigned)shaderc->result_get_num_errors(answer);
    if (status == shaderc_compilation_status_invalid_stage)
        explain_missing_stage(request, &result->diagnostics);
    else
        buffer_append_string(&result->diagnostics, shaderc->result_get_error_message(answer));
    if (status == shaderc_compilation_status_success)
        result_set_output(
            result, OUTPUT_OBJECT,
            (Bytes){shaderc->result_get_bytes(answer), shaderc->result_get_length(answer)});
    else
        result->status = STATUS_COMPILE_ERROR;
    shaderc->result_release(answer);
    return result->status == STATUS_OK;
}

static bool compile(const PassContext *context, Bytes source, Result *result)
{
    const Request *request = context->request;
    const Shaderc *shaderc = shaderc_toolchain(request->toolchain);

    if (shaderc->problem)
        return result_fail(result, STATUS_BAD_REQUEST, "%s", shaderc->problem);
    if (request_flag(request, "debug"))
        result_limit_sharing(result, SHARING_SAME_FILES);
    if (!reads_glsl(request) || glsl_option_is(request, "emit", "preprocessed"))
        result_limit_sharing(result, SHARING_SAME_REQUEST);

    /* Only the shaderc that is linked in shares its optimizer with us. */
    shaderc_optimization_level level = optimization_level(request);
    bool optimize_apart = level && !shaderc->path && reads_glsl(request) && emits_spirv(request);
    shaderc_compile_options_t options = shaderc->compile_options_initialize();
    Includes includes = {.context = context};
    bool ok = glsl_options_apply(shaderc, request, options, result);

    if (ok) {
        includes_attach(&includes, shaderc, options);
        if (!optimize_apart)
            shaderc->compile_options_set_optimization_level(options, level);
        ok =
            take_answer(shaderc, call_shaderc(shaderc, request, bytes_without_bom(source), options),
                        request, result);
    }
    shaderc->compile_options_release(options);
    return ok && (!optimize_apart || glsl_optimize_or_pause(context, result));
}

static void warm(const Request *dialect)
{
    const char *version = request_option(dialect, "version-line");
    Request request;
    Buffer source = {};
    Result ignored = {};

    request_copy(&request, dialect);
    request_add_option(&request, "default-stage", "fragment");
    request_add_option(&request, "optimize", "performance");
    if (version)
        buffer_printf(&source, "#version %s\n", version);
    /* The pragma brings on the search for the stage, which has tables of its own. */
    buffer_append_string(&source, "#pragma optimize(on)\n"
                                  "layout(location = 0) out mediump vec4 colour;\n"
                                  "void main() {\n"
                                  "    colour = vec4(0.5);\n"
                                  "    for (int i = 0; i < int(gl_FragCoord.x); i++)\n"
                                  "        colour += sin(colour) * 2.0;\n"
                                  "}\n");
    compile(&(PassContext){.request = &request}, buffer_bytes(&source), &ignored);
    result_free(&ignored);
    buffer_free(&source);
    request_free(&request);
}

const Pass pass_glsl_spirv = {
    .name = "glsl-spirv",
    .summary = "Compiles GLSL as glslc does",
    .from = FORMAT_GLSL,
    .to = FORMAT_SPIRV,
    .options = glsl_options,
    .version = shaderc_toolchain_version,
    .warm = warm,
    .run = compile,
    .resume = glsl_optimize,
};
