/* Translates DXBC of shader model 4 or 5 to SPIR-V with vkd3d-shader. That library aborts on some
 * sound shaders, which the job's own process absorbs. */

#include <stddef.h> /* vkd3d_shader.h needs it first */
#include <string.h>
#include <vkd3d_shader.h>

#include "passes/dxbc/checksum.h"
#include "passes/dxbc/container.h"
#include "passes/library_log.h"
#include "passes/spirv/tools.h"

static char *version(void)
{
    return string_copy(vkd3d_shader_get_version(NULL, NULL));
}

static void warn(const Request *request, const char *lead, const char *text, Result *result)
{
    buffer_printf(&result->diagnostics, "%s: warning: %s%.*s\n", request->path, lead,
                  (int)strcspn(text, "\n"), text);
    result->warning_count++;
}

/* The library reports success for code that it translated in part, and says so only in its log. */
static void report_gaps(const Request *request, Bytes log, Result *result)
{
    enum {
        MOST_REPORTED = 16
    };
    StringList reported = {};
    Bytes line;

    while (reported.count < MOST_REPORTED && bytes_take_line(&log, &line)) {
        char *text = bytes_to_string(line);
        const char *after_function = strstr(text, ": ");
        const char *gap = after_function ? after_function + 2 : text;

        if (!string_list_has(&reported, gap)) {
            warn(request, "vkd3d-shader: ", gap, result);
            string_list_add(&reported, gap);
        }
        free(text);
    }
    string_list_free(&reported);
}

static void report_invalid(const Request *request, struct vkd3d_shader_code module, Result *result)
{
    spv_validator_options rules = spvValidatorOptionsCreate();
    char *flaw =
        tools_find_flaw(module.code, module.size / sizeof(uint32_t), SPV_ENV_UNIVERSAL_1_6, rules);

    if (flaw)
        warn(request, "vkd3d-shader wrote invalid SPIR-V: ", flaw, result);
    free(flaw);
    spvValidatorOptionsDestroy(rules);
}

static bool translate(const PassContext *context, Bytes input, Result *result)
{
    const Request *request = context->request;
    const struct vkd3d_shader_compile_option settings[] = {
        {VKD3D_SHADER_COMPILE_OPTION_STRIP_DEBUG, request_flag(request, "strip-debug")},
        {VKD3D_SHADER_COMPILE_OPTION_BUFFER_UAV,
         request_flag(request, "uav-as-storage-buffer")
             ? VKD3D_SHADER_COMPILE_OPTION_BUFFER_UAV_STORAGE_BUFFER
             : VKD3D_SHADER_COMPILE_OPTION_BUFFER_UAV_STORAGE_TEXEL_BUFFER},
    };
    const struct vkd3d_shader_spirv_target_info target = {
        .type = VKD3D_SHADER_STRUCTURE_TYPE_SPIRV_TARGET_INFO,
        .entry_point = request_option(request, "entry"),
        .environment = VKD3D_SHADER_SPIRV_ENVIRONMENT_VULKAN_1_0,
    };
    const struct vkd3d_shader_compile_info job = {
        .type = VKD3D_SHADER_STRUCTURE_TYPE_COMPILE_INFO,
        .next = &target,
        .source = {input.data, input.size},
        .source_type = VKD3D_SHADER_SOURCE_DXBC_TPF,
        .target_type = VKD3D_SHADER_TARGET_SPIRV_BINARY,
        .options = settings,
        .option_count = COUNT_OF(settings),
        .log_level = VKD3D_SHADER_LOG_WARNING,
        .source_name = request->path,
    };
    struct vkd3d_shader_code module = {};
    char *messages = NULL;
    Buffer log = {};

    library_log_begin(&log);
    int outcome = vkd3d_shader_compile(&job, &module, &messages);
    library_log_end();
    report_gaps(request, buffer_bytes(&log), result);
    buffer_free(&log);
    if (messages)
        buffer_append_string(&result->diagnostics, messages);
    vkd3d_shader_free_messages(messages);
    if (outcome < 0)
        return result_fail(result, STATUS_COMPILE_ERROR,
                           "%s cannot translate this shader: its code is corrupt or uses something "
                           "that the library lacks (error %d)",
                           vkd3d_shader_get_version(NULL, NULL), outcome);
    if (!request_flag(request, "skip-validation"))
        report_invalid(request, module, result);
    result_set_output(result, OUTPUT_OBJECT, (Bytes){module.code, module.size});
    vkd3d_shader_free_shader_code(&module);
    return true;
}

/* An unsigned container is as welcome here as in the other passes, but the library refuses one. */
static void sign(Buffer *container)
{
    enum {
        CHECKSUM_AT = 4
    };
    uint32_t sum[CHECKSUM_WORDS];

    checksum_compute(bytes_skip(buffer_bytes(container), CHECKSUM_AT + sizeof(sum)), sum);
    memcpy(container->data + CHECKSUM_AT, sum, sizeof(sum));
}

static bool check_and_translate(const PassContext *context, Bytes input, Result *result)
{
    Container container;
    Bytes code;
    Buffer copy = {};

    if (!container_open(&container, input, result))
        return false;
    if (!container_part(&container, "SHEX", &code) && !container_part(&container, "SHDR", &code))
        return result_fail(result, STATUS_COMPILE_ERROR, "the container holds no shader code");
    buffer_append_bytes(&copy, container.bytes);
    if (!container.has_checksum)
        sign(&copy);

    bool done = translate(context, buffer_bytes(&copy), result);
    buffer_free(&copy);
    return done;
}

static const PassOption options[] = {
    {"entry", OPTION_TEXT, NULL, "The name to give the entry point; main if unset"},
    {"strip-debug", OPTION_FLAG, NULL, "Leave names out of the SPIR-V"},
    {"skip-validation", OPTION_FLAG, NULL, "Do not validate the SPIR-V, which is half the time"},
    {"uav-as-storage-buffer", OPTION_FLAG, NULL, "Make buffer UAVs storage buffers"},
    {},
};

const Pass pass_dxbc_to_spirv = {
    .name = "dxbc-to-spirv",
    .summary = "Translates DXBC to SPIR-V with vkd3d-shader",
    .from = FORMAT_DXBC,
    .to = FORMAT_SPIRV,
    .options = options,
    .version = version,
    .run = check_and_translate,
};
