#include "passes/glsl/options.h"

#include <errno.h>
#include <string.h>

#include "protocol/glsl_names.h"
#include "support/file.h"

#define STAGE_NAMES                                                                                \
    "vertex|fragment|compute|geometry|tesscontrol|tesseval|task|mesh|rgen|rahit|rchit|rmiss|rint|" \
    "rcall|vert|frag|comp|geom|tesc|tese"

const PassOption glsl_options[] = {
    {"stage", OPTION_TEXT, STAGE_NAMES, "the shader stage"},
    {"default-stage", OPTION_TEXT, STAGE_NAMES "|none",
     "the stage unless a #pragma shader_stage says so (by the extension)"},
    {"entry", OPTION_TEXT, NULL, "the entry point's name"},
    {"target-env", OPTION_TEXT,
     "vulkan|vulkan1.0|vulkan1.1|vulkan1.2|vulkan1.3|vulkan1.4|opengl|opengl4.5", "the client API"},
    {"target-spv", OPTION_TEXT, "spv1.0|spv1.1|spv1.2|spv1.3|spv1.4|spv1.5|spv1.6",
     "the SPIR-V version"},
    {"std", OPTION_TEXT, NULL, "forces a version and profile, such as 450core or 310es"},
    {"optimize", OPTION_TEXT, "none|size|performance", "what to optimize for"},
    {"debug", OPTION_FLAG, NULL, "include debug information"},
    {"language", OPTION_TEXT, "glsl|hlsl|spirv-asm", "how shaderc is to read the source"},
    {"emit", OPTION_TEXT, "spirv|assembly|preprocessed", "stop early, or disassemble"},
    {"no-warnings", OPTION_FLAG, NULL, "suppress warnings"},
    {"warnings-as-errors", OPTION_FLAG, NULL, "treat warnings as errors"},
    {"auto-bind-uniforms", OPTION_FLAG, NULL, "give bindings to uniforms that have none"},
    {"auto-map-locations", OPTION_FLAG, NULL, "give locations to variables that have none"},
    {"auto-combined-image-sampler", OPTION_FLAG, NULL, "turn textures into combined samplers"},
    {"invert-y", OPTION_FLAG, NULL, "negate position.y in a vertex shader"},
    {"nan-clamp", OPTION_FLAG, NULL, "make min, max and clamp prefer what is not NaN"},
    {"preserve-bindings", OPTION_FLAG, NULL, "with a newer shaderc: keep unused bindings"},
    {"max-id-bound", OPTION_TEXT, NULL, "with a newer shaderc: the optimizer's largest id"},
    {"hlsl-16bit-types", OPTION_FLAG, NULL, "with language hlsl: allow 16-bit types"},
    {"hlsl-iomap", OPTION_FLAG, NULL, "with language hlsl: map registers to bindings"},
    {"hlsl-offsets", OPTION_FLAG, NULL, "lay blocks out by HLSL's rules"},
    {"hlsl-functionality1", OPTION_FLAG, NULL, "use SPV_GOOGLE_hlsl_functionality1"},
    {"limit", OPTION_LIST, NULL, "'NAME VALUE': sets a resource limit"},
    {"binding-base", OPTION_LIST, NULL,
     "'image|sampler|texture|ubo|ssbo|uav [STAGE] BASE': the first automatic binding"},
    {"resource-set-binding", OPTION_LIST, NULL, "'[STAGE] REGISTER SET BINDING': binds a register"},
    {},
};

typedef struct {
    const char *name, *extension;
    shaderc_shader_kind forced, by_default;
} Stage;

#define STAGE(name, extension, kind)                                                               \
    {name, extension, shaderc_glsl_##kind##_shader, shaderc_glsl_default_##kind##_shader},

static const Stage stages[] = {GLSL_STAGES(STAGE)};

typedef struct {
    const char *name;
    shaderc_target_env api;
    uint32_t version;
    spv_target_env for_optimizer;
} Environment;

/* Only a newer shaderc than the one linked in takes Vulkan 1.4, and it runs its own optimizer. */
static const Environment environments[] = {
    {"vulkan", shaderc_target_env_vulkan, 0, SPV_ENV_VULKAN_1_0},
    {"vulkan1.0", shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_0, SPV_ENV_VULKAN_1_0},
    {"vulkan1.1", shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_1, SPV_ENV_VULKAN_1_1},
    {"vulkan1.2", shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2, SPV_ENV_VULKAN_1_2},
    {"vulkan1.3", shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_3, SPV_ENV_VULKAN_1_3},
    {"vulkan1.4", shaderc_target_env_vulkan, 1u << 22 | 4u << 12, SPV_ENV_VULKAN_1_3},
    {"opengl", shaderc_target_env_opengl, 0, SPV_ENV_OPENGL_4_5},
    {"opengl4.5", shaderc_target_env_opengl, shaderc_env_version_opengl_4_5, SPV_ENV_OPENGL_4_5},
};

static const Stage *find_stage(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(stages); i++)
        if (strcmp(stages[i].name, name) == 0 || strcmp(stages[i].extension, name) == 0)
            return &stages[i];
    return NULL;
}

static const Environment *find_environment(const Request *request)
{
    for (size_t i = 0; i < COUNT_OF(environments); i++)
        if (glsl_option_is(request, "target-env", environments[i].name))
            return &environments[i];
    return &environments[0];
}

bool glsl_option_is(const Request *request, const char *name, const char *value)
{
    const char *given = request_option(request, name);

    return given && strcmp(given, value) == 0;
}

shaderc_shader_kind glsl_shader_kind(const Request *request, bool may_have_pragma)
{
    const Stage *stage = find_stage(request_option(request, "stage"));

    if (stage)
        return stage->forced;
    const char *usual = request_option(request, "default-stage");
    stage = find_stage(usual);
    for (size_t i = 0; !usual && i < COUNT_OF(stages); i++)
        if (strcasecmp(stages[i].extension, path_extension(request->path)) == 0)
            stage = &stages[i];
    if (!stage)
        return shaderc_glsl_infer_from_source;
    return may_have_pragma ? stage->by_default : stage->forced;
}

spv_target_env glsl_optimizer_environment(const Request *request)
{
    return find_environment(request)->for_optimizer;
}

/* A list option's value, split at spaces. */
typedef struct {
    const char *items[5];
    size_t count;
} Words;

static bool parse_number(const char *text, long long least, long long most, long long *number)
{
    char *end;

    errno = 0;
    *number = strtoll(text, &end, 10);
    return !errno && end != text && !*end && *number >= least && *number <= most;
}

static bool apply_limit(const Shaderc *shaderc, shaderc_compile_options_t options, Words words)
{
    static const struct {
        const char *name;
        shaderc_limit limit;
    } limits[] = {
#define LIMIT(name, word, usual) {name, shaderc_limit_##word},
        GLSL_LIMITS(LIMIT)
#undef LIMIT
    };
    long long value;

    if (words.count != 2 || !parse_number(words.items[1], INT32_MIN, INT32_MAX, &value))
        return false;
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        if (strcmp(words.items[0], limits[i].name) == 0) {
            shaderc->compile_options_set_limit(options, limits[i].limit, (int)value);
            return true;
        }
    }
    return false;
}

static bool apply_binding_base(const Shaderc *shaderc, shaderc_compile_options_t options,
                               Words words)
{
    static const char *const kinds[] = {
        [shaderc_uniform_kind_image] = "image",
        [shaderc_uniform_kind_sampler] = "sampler",
        [shaderc_uniform_kind_texture] = "texture",
        [shaderc_uniform_kind_buffer] = "ubo",
        [shaderc_uniform_kind_storage_buffer] = "ssbo",
        [shaderc_uniform_kind_unordered_access_view] = "uav",
    };
    const Stage *stage = find_stage(words.items[1]);
    long long base;

    if (words.count != (stage ? 3 : 2) ||
        !parse_number(words.items[words.count - 1], 0, UINT32_MAX, &base))
        return false;
    for (shaderc_uniform_kind kind = 0; kind < COUNT_OF(kinds); kind++) {
        if (strcmp(kinds[kind], words.items[0]) != 0)
            continue;
        if (stage)
            shaderc->compile_options_set_binding_base_for_stage(options, stage->forced, kind,
                                                                (uint32_t)base);
        else
            shaderc->compile_options_set_binding_base(options, kind, (uint32_t)base);
        return true;
    }
    return false;
}

static bool apply_register(const Shaderc *shaderc, shaderc_compile_options_t options, Words words)
{
    const Stage *stage = words.count == 4 ? find_stage(words.items[0]) : NULL;
    const char *const *item = words.items;

    if (stage)
        shaderc->compile_options_set_hlsl_register_set_and_binding_for_stage(
            options, stage->forced, item[1], item[2], item[3]);
    else if (words.count == 3)
        shaderc->compile_options_set_hlsl_register_set_and_binding(options, item[0], item[1],
                                                                   item[2]);
    return stage || words.count == 3;
}

static bool apply_std(const Shaderc *shaderc, shaderc_compile_options_t options, Words words)
{
    int version;
    shaderc_profile profile;

    if (words.count != 1 || !shaderc->parse_version_profile(words.items[0], &version, &profile))
        return false;
    shaderc->compile_options_set_forced_version_profile(options, version, profile);
    return true;
}

static bool apply_worded(const Shaderc *shaderc, const Option *option,
                         shaderc_compile_options_t options)
{
    static const struct {
        const char *name;
        bool (*apply)(const Shaderc *, shaderc_compile_options_t, Words);
    } worded[] = {
        {"limit", apply_limit},
        {"binding-base", apply_binding_base},
        {"resource-set-binding", apply_register},
        {"std", apply_std},
    };
    bool ok = true;

    for (size_t i = 0; i < COUNT_OF(worded); i++) {
        if (strcmp(worded[i].name, option->name) != 0)
            continue;
        char *text = string_copy(option->value), *rest = NULL;
        Words words = {};
        for (char *word = strtok_r(text, " ", &rest); word && words.count < COUNT_OF(words.items);
             word = strtok_r(NULL, " ", &rest))
            words.items[words.count++] = word;
        ok = worded[i].apply(shaderc, options, words);
        free(text);
    }
    return ok;
}

static void apply_flags(const Shaderc *shaderc, const Request *request,
                        shaderc_compile_options_t options)
{
    const struct {
        const char *name;
        void (*set)(shaderc_compile_options_t, bool);
    } switches[] = {
        {"auto-bind-uniforms", shaderc->compile_options_set_auto_bind_uniforms},
        {"auto-map-locations", shaderc->compile_options_set_auto_map_locations},
        {"auto-combined-image-sampler", shaderc->compile_options_set_auto_combined_image_sampler},
        {"invert-y", shaderc->compile_options_set_invert_y},
        {"nan-clamp", shaderc->compile_options_set_nan_clamp},
        {"hlsl-16bit-types", shaderc->compile_options_set_hlsl_16bit_types},
        {"hlsl-iomap", shaderc->compile_options_set_hlsl_io_mapping},
        {"hlsl-offsets", shaderc->compile_options_set_hlsl_offsets},
        {"hlsl-functionality1", shaderc->compile_options_set_hlsl_functionality1},
    };

    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (request_flag(request, switches[i].name))
            switches[i].set(options, true);
    if (request_flag(request, "debug"))
        shaderc->compile_options_set_generate_debug_info(options);
    if (request_flag(request, "no-warnings"))
        shaderc->compile_options_set_suppress_warnings(options);
    if (request_flag(request, "warnings-as-errors"))
        shaderc->compile_options_set_warnings_as_errors(options);
    if (glsl_option_is(request, "language", "hlsl"))
        shaderc->compile_options_set_source_language(options, shaderc_source_language_hlsl);
}

/* What only later releases of shaderc have. */
static bool apply_newer(const Shaderc *shaderc, const Request *request,
                        shaderc_compile_options_t options, Result *result)
{
    const char *bound = request_option(request, "max-id-bound"), *lacking = NULL;
    bool preserve = request_flag(request, "preserve-bindings");
    long long number = 0;

    if (!shaderc->path && glsl_option_is(request, "target-env", "vulkan1.4"))
        lacking = "vulkan1.4";
    if (preserve && !shaderc->set_preserve_bindings)
        lacking = "preserve-bindings";
    if (bound && !shaderc->set_max_id_bound)
        lacking = "max-id-bound";
    if (lacking)
        return result_fail(result, STATUS_BAD_REQUEST,
                           "%s needs a newer shaderc than %s; point SHADERCD_SHADERC or VULKAN_SDK "
                           "at one",
                           lacking, shaderc->path ? shaderc->path : LINKED_SHADERC_VERSION);
    if (bound && !parse_number(bound, 0, UINT32_MAX, &number))
        return result_fail(result, STATUS_BAD_REQUEST,
                           "invalid value '%s' for option 'max-id-bound'", bound);
    if (bound)
        shaderc->set_max_id_bound(options, (uint32_t)number);
    if (preserve)
        shaderc->set_preserve_bindings(options, true);
    return true;
}

bool glsl_options_apply(const Shaderc *shaderc, const Request *request,
                        shaderc_compile_options_t options, Result *result)
{
    const Environment *environment = find_environment(request);
    const char *spirv = request_option(request, "target-spv");

    apply_flags(shaderc, request, options);
    shaderc->compile_options_set_target_env(options, environment->api, environment->version);
    if (spirv && string_starts_with(spirv, "spv1."))
        shaderc->compile_options_set_target_spirv(
            options, shaderc_spirv_version_1_0 + ((unsigned)(spirv[strlen("spv1.")] - '0') << 8));
    if (!apply_newer(shaderc, request, options, result))
        return false;
    for (size_t i = 0; i < request->defines.count; i++) {
        const char *define = request->defines.items[i];
        size_t name_size = strcspn(define, "=");
        const char *value = define + name_size + (define[name_size] == '=');
        shaderc->compile_options_add_macro_definition(options, define, name_size, value,
                                                      strlen(value));
    }
    for (size_t i = 0; i < request->option_count; i++)
        if (!apply_worded(shaderc, &request->options[i], options))
            return result_fail(result, STATUS_BAD_REQUEST, "invalid value '%s' for option '%s'",
                               request->options[i].value, request->options[i].name);
    return true;
}
