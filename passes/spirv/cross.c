#include "passes/spirv/cross.h"

#include <string.h>

#include "passes/spirv/module.h"
#include "passes/spirv/tools.h"

char *cross_version(void)
{
    unsigned major, minor, patch;

    spvc_get_version(&major, &minor, &patch);
    return string_format("SPIRV-Cross C API %u.%u.%u", major, minor, patch);
}

bool cross_check(const Cross *cross, spvc_result outcome)
{
    if (outcome == SPVC_SUCCESS)
        return true;

    const char *text = spvc_context_get_last_error_string(cross->library);
    return result_fail(cross->result, STATUS_COMPILE_ERROR, "SPIRV-Cross: %.*s",
                       (int)strcspn(text, "\n"), text);
}

/* As opposed to one that a compiler earlier in the chain has just made. */
static bool is_users_module(const PassContext *context)
{
    return context->request->from == FORMAT_SPIRV || context->request->from == FORMAT_SPIRV_ASM;
}

/* The validator stops at a capability or a language that came after it, and so cannot judge. */
static bool is_only_newer(const char *flaw)
{
    return string_starts_with(flaw, "Invalid capability operand") ||
           string_starts_with(flaw, "Invalid source language operand");
}

/* SPIRV-Cross trusts its input: on a corrupt module it may crash, hang or write nonsense. It does
 * not mind the rules that depend on a device's features, so those are left out. */
static bool check_module(const PassContext *context, const SpirvModule *module, Result *result)
{
    if (!is_users_module(context) || request_flag(context->request, "skip-validation"))
        return true;

    spv_validator_options rules = spvValidatorOptionsCreate();
    spvValidatorOptionsSetSkipBlockLayout(rules, true);
    spvValidatorOptionsSetBeforeHlslLegalization(rules, true);
    spvValidatorOptionsSetRelaxStoreStruct(rules, true);

    char *flaw = tools_find_flaw(module->words, module->count, SPV_ENV_UNIVERSAL_1_6, rules);
    bool valid = !flaw || is_only_newer(flaw) ||
                 tools_fail(context, result,
                            "the SPIR-V module is corrupt, invalid or newer than "
                            "SPIRV-Tools "
                            "(--skip-validation tries it all the same)",
                            flaw);
    free(flaw);
    spvValidatorOptionsDestroy(rules);
    return valid;
}

static const char *stage_of(const spvc_entry_point *entry)
{
    const ExecutionModel *model = execution_model_of_spirv(entry->execution_model);

    return model ? model->name : "unknown";
}

static bool fail_listing_entries(const Cross *cross, const char *problem)
{
    enum {
        MOST_LISTED = 20
    };
    Buffer list = {};

    for (size_t i = 0; i < cross->entry_count && i < MOST_LISTED; i++)
        buffer_printf(&list, "%s%.*s (%s)", i ? ", " : "",
                      (int)strcspn(cross->entries[i].name, "\n"), cross->entries[i].name,
                      stage_of(&cross->entries[i]));
    result_fail(cross->result, STATUS_COMPILE_ERROR, "%s; the module has %s%s", problem,
                buffer_string(&list), cross->entry_count > MOST_LISTED ? ", ..." : "");
    buffer_free(&list);
    return false;
}

static bool choose_entry(Cross *cross)
{
    /* The options have done their work when an earlier pass made a module of one entry point,
     * whatever it called it. */
    bool settled = !is_users_module(cross->context) && cross->entry_count == 1;
    const char *name = settled ? NULL : request_option(cross->context->request, "entry");
    const char *stage = settled ? NULL : request_option(cross->context->request, "stage");
    const ExecutionModel *model = stage ? execution_model_named(stage) : NULL;

    if (stage && !model)
        return result_fail(cross->result, STATUS_BAD_REQUEST,
                           "there is no stage '%s'; try vertex, fragment or compute", stage);
    for (size_t i = 0; i < cross->entry_count; i++) {
        const spvc_entry_point *entry = &cross->entries[i];

        if ((name && strcmp(entry->name, name) != 0) ||
            (model && strcmp(stage_of(entry), model->name) != 0))
            continue;
        if (cross->entry && name && !model)
            return fail_listing_entries(cross, "several entry points have that name: give a stage");
        if (!cross->entry)
            cross->entry = entry;
    }
    if (!cross->entry)
        return fail_listing_entries(cross, "no entry point has that name and stage");
    return cross_check(cross, spvc_compiler_set_entry_point(cross->compiler, cross->entry->name,
                                                            cross->entry->execution_model));
}

/* The library lists entry points in the order of a hash table, but starts at the module's first. */
static bool list_entries(Cross *cross, const SpirvModule *module, spvc_entry_point **entries)
{
    for (size_t at = SPIRV_HEADER_WORDS; at < module->count;
         at += module->words[at] >> SpvWordCountShift) {
        const uint32_t *words = &module->words[at];

        if ((words[0] & SpvOpCodeMask) != SpvOpEntryPoint)
            continue;
        *entries = memory_extend(*entries, cross->entry_count, sizeof(**entries));
        (*entries)[cross->entry_count++] = (spvc_entry_point){words[1], (const char *)&words[3]};
    }
    cross->entries = *entries;
    if (!cross->entries)
        result_fail(cross->result, STATUS_COMPILE_ERROR, "the module has no entry point");
    return cross->entries;
}

static bool open_compiler(Cross *cross, const SpirvModule *module, spvc_backend backend)
{
    spvc_parsed_ir parsed;

    if (spvc_context_create(&cross->library) != SPVC_SUCCESS)
        abort();
    cross->from_essl = module->from_essl;
    return cross_check(cross, spvc_context_parse_spirv(cross->library, module->words, module->count,
                                                       &parsed)) &&
           cross_check(cross, spvc_context_create_compiler(cross->library, backend, parsed,
                                                           SPVC_CAPTURE_MODE_TAKE_OWNERSHIP,
                                                           &cross->compiler)) &&
           cross_check(cross,
                       spvc_compiler_create_compiler_options(cross->compiler, &cross->options));
}

bool cross_run(const PassContext *context, Bytes input, spvc_backend backend,
               bool (*work)(Cross *cross), Result *result)
{
    Cross cross = {.context = context, .result = result};
    SpirvModule module = {};
    spvc_entry_point *entries = NULL;
    bool done = spirv_module_read(input, &module, result) &&
                check_module(context, &module, result) && open_compiler(&cross, &module, backend) &&
                list_entries(&cross, &module, &entries) && choose_entry(&cross) && work(&cross);

    if (cross.library)
        spvc_context_destroy(cross.library);
    free(entries);
    spirv_module_free(&module);
    return done;
}

void cross_set(const Cross *cross, spvc_compiler_option option, unsigned value)
{
    spvc_compiler_options_set_uint(cross->options, option, value);
}

void cross_install_options(const Cross *cross, const CrossSwitch *switches, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (request_flag(cross->context->request, switches[i].name))
            cross_set(cross, switches[i].option, true);
    spvc_compiler_install_compiler_options(cross->compiler, cross->options);
}

bool cross_combine_samplers(const Cross *cross)
{
    spvc_compiler compiler = cross->compiler;
    const spvc_combined_image_sampler *pairs;
    spvc_variable_id dummy;
    size_t count;

    if (!cross_check(cross,
                     spvc_compiler_build_dummy_sampler_for_combined_images(compiler, &dummy)))
        return false;
    if (dummy) {
        spvc_compiler_set_decoration(compiler, dummy, SpvDecorationDescriptorSet, 0);
        spvc_compiler_set_decoration(compiler, dummy, SpvDecorationBinding, 0);
    }
    if (!cross_check(cross, spvc_compiler_build_combined_image_samplers(compiler)) ||
        !cross_check(cross, spvc_compiler_get_combined_image_samplers(compiler, &pairs, &count)))
        return false;
    for (size_t i = 0; i < count; i++) {
        /* Applications find these uniforms by the names that the spirv-cross program gives. */
        char *name = string_format("SPIRV_Cross_Combined%s%s",
                                   spvc_compiler_get_name(compiler, pairs[i].image_id),
                                   spvc_compiler_get_name(compiler, pairs[i].sampler_id));

        spvc_compiler_set_name(compiler, pairs[i].combined_id, name);
        free(name);
    }
    return true;
}

bool cross_emit(const Cross *cross)
{
    const char *source;

    if (!cross_check(cross, spvc_compiler_compile(cross->compiler, &source)))
        return false;
    result_set_output(cross->result, OUTPUT_OBJECT, bytes_of_string(source));
    return true;
}

unsigned cross_version_number(const char *text, unsigned major_scale, unsigned minor_scale)
{
    char *rest;
    unsigned long major = strtoul(text, &rest, 10);
    unsigned long minor = *rest ? strtoul(rest + 1, NULL, 10) : 0;

    return major * major_scale + minor * minor_scale;
}
