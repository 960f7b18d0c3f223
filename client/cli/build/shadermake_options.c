/* What ShaderMake's options mean to dxc. Their order is ShaderMake's, as debug info records it. */
#include "client/cli/build/shadermake.h"

#include <string.h>

#include "client/cli/build/text.h"
#include "client/cli/words.h"
#include "support/file.h"
#include "support/process.h"

enum {
    SHIFTED_SPACES = 8
};

static const struct {
    Arg arg;
    const char *flag, *otherwise;
} shifts[] = {{ARG_S_SHIFT, "-fvk-s-shift", "100"},
              {ARG_T_SHIFT, "-fvk-t-shift", "200"},
              {ARG_B_SHIFT, "-fvk-b-shift", "300"},
              {ARG_U_SHIFT, "-fvk-u-shift", "400"}};

static const struct {
    Arg arg;
    const char *words;
} switches[] = {{ARG_WERROR, "-WX"},
                {ARG_ALL_BOUND, "-all_resources_bound"},
                {ARG_ROW_MAJOR, "-Zpr"},
                {ARG_HLSL_2021, "-HV 2021"}};

bool shadermake_is_spirv(const Args *options)
{
    return strcasecmp(args_last(options, ARG_PLATFORM, ""), "SPIRV") == 0;
}

static bool check_number(const Args *args, Arg arg, Report *report)
{
    const char *text = args_last(args, arg, "0");
    char *end;

    return (strtol(text, &end, 0) >= 0 && end > text && !*end) ||
           report_error(report, EXIT_USAGE, "expected a number, not '%s'", text);
}

/* Gives 605 for "6_5", and 0 for what is no shader model. */
static unsigned long model_number(const char *model)
{
    char *end;
    unsigned long major = strtoul(model, &end, 10);

    if (*end != '_' || !end[1] || model[strspn(model, "0123456789_")])
        return 0;
    unsigned long minor = strtoul(end + 1, &end, 10);
    return *end ? 0 : major * 100 + minor;
}

static bool check_extra(const StringList *texts, Report *report)
{
    StringList words = {};
    const char *problem = NULL;

    for (size_t i = 0; !problem && i < texts->count; i++)
        problem = words_split(bytes_of_string(texts->items[i]), &words);
    if (problem)
        report_error(report, EXIT_USAGE, "in the compiler options: %s", problem);
    for (size_t i = 0; !report->exit_code && i < words.count; i++)
        if (string_starts_with(words.items[i], "-F") || string_starts_with(words.items[i], "/F"))
            report_error(report, EXIT_USAGE,
                         "'%s' names a file, which only the build does; see "
                         "--header and --PDB",
                         words.items[i]);
    string_list_free(&words);
    return !report->exit_code;
}

bool shadermake_check_shared(const Args *args, Report *report)
{
    const char *model = args_last(args, ARG_MODEL, "6_5");

    if (!model_number(model))
        return report_error(report, EXIT_USAGE, "a shader model is like 6_5, not '%s'", model);
    return check_number(args, ARG_LEVEL, report) && check_extra(&args->values[ARG_EXTRA], report) &&
           check_extra(&args->values[ARG_EXTRA_DXIL], report) &&
           check_extra(&args->values[ARG_EXTRA_SPIRV], report);
}

/* Our own dxc link stands for the usual library. */
static bool choose_library(const char *compiler, Report *report)
{
    static const char *const places[] = {DXC_LIBRARY_NAME, "../lib/" DXC_LIBRARY_NAME};
    char *program = path_real(compiler), *self = path_of_executable();
    char *directory = path_directory(program ? program : compiler);
    bool found = program && self && strcmp(program, self) == 0;

    for (size_t i = 0; program && !found && i < COUNT_OF(places); i++) {
        char *library = path_normalize(directory, places[i]);
        found = file_exists(library);
        if (found)
            environment_set("SHADERCD_DXC", library);
        free(library);
    }
    if (!found)
        report_error(report, EXIT_USAGE, "--compiler %s: %s; leave it out to use SHADERCD_DXC",
                     compiler, program ? "no " DXC_LIBRARY_NAME " is beside it" : "no such file");
    free(directory);
    free(self);
    free(program);
    return found;
}

bool shadermake_accept(const Args *options, Report *report)
{
    const char *platform = args_last(options, ARG_PLATFORM, "");
    const char *compiler = args_last(options, ARG_COMPILER, "");
    const struct {
        bool applies;
        const char *message;
    } refusals[] = {
        {args_have(options, ARG_SLANG) || strcasestr(path_base_name(compiler), "slang"),
         "Slang is not supported; keep ShaderMake for this build"},
        {strcasecmp(platform, "DXBC") == 0,
         "DXBC needs FXC, which is not supported; keep ShaderMake for this platform"},
        {strcasecmp(platform, "DXIL") != 0 && !shadermake_is_spirv(options),
         "a ShaderMake config needs --platform DXIL or --platform SPIRV"},
        {!args_have(options, ARG_OPERAND), "name the config with --config"},
        {!args_have(options, ARG_OUT), "name the output directory with --out"},
        {!args_have(options, ARG_BINARY) && !args_have(options, ARG_HEADER) &&
             !args_have(options, ARG_BINARY_BLOB) && !args_have(options, ARG_HEADER_BLOB),
         "give one of --binary, --header, --binaryBlob and --headerBlob"},
        {args_have(options, ARG_LAYOUT) && !shadermake_is_spirv(options),
         "--vulkanMemoryLayout needs --platform SPIRV"},
    };

    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        if (refusals[i].applies)
            return report_error(report, EXIT_USAGE, "%s", refusals[i].message);
    for (size_t i = 0; i < COUNT_OF(shifts); i++)
        if (!check_number(options, shifts[i].arg, report))
            return false;
    return shadermake_check_shared(options, report) &&
           (!compiler[0] || choose_library(compiler, report));
}

static void add_words(StringList *words, const char *text)
{
    words_split(bytes_of_string(text), words);
}

static void add_pair(StringList *words, const char *flag, char *owned_value)
{
    string_list_add(words, flag);
    string_list_adopt(words, owned_value);
}

static void add_spirv_arguments(const Args *options, StringList *words)
{
    const StringList *extensions = &options->values[ARG_SPIRV_EXTENSION];

    add_pair(words, "-spirv",
             string_format("-fspv-target-env=vulkan%s", args_last(options, ARG_VULKAN, "1.3")));
    if (args_have(options, ARG_LAYOUT))
        string_list_adopt(words,
                          string_format("-fvk-use-%s-layout", args_last(options, ARG_LAYOUT, "")));
    add_words(words, "-fspv-extension=SPV_EXT_descriptor_indexing -fspv-extension=KHR");
    for (size_t i = 0; i < extensions->count; i++)
        string_list_adopt(words, string_format("-fspv-extension=%s", extensions->items[i]));
    for (int space = 0; !args_have(options, ARG_NO_SHIFTS) && space < SHIFTED_SPACES; space++) {
        for (size_t i = 0; i < COUNT_OF(shifts); i++) {
            long shift = strtol(args_last(options, shifts[i].arg, shifts[i].otherwise), NULL, 0);
            add_pair(words, shifts[i].flag, string_format("%ld", shift));
            string_list_adopt(words, string_format("%d", space));
        }
    }
}

void shadermake_arguments(const Args *options, const Args *line, const char *base,
                          const char *output, StringList *words)
{
    static const char *const levels[] = {"-Od", "-O1", "-O2", "-O3"};
    const char *model = args_last(line, ARG_MODEL, args_last(options, ARG_MODEL, "6_5"));
    long level = strtol(args_last(line, ARG_LEVEL, args_last(options, ARG_LEVEL, "3")), NULL, 0);
    bool spirv = shadermake_is_spirv(options);
    const StringList *defines[] = {&line->values[ARG_DEFINE], &options->values[ARG_DEFINE]};
    const StringList *extras[] = {&options->values[ARG_EXTRA],
                                  &line->values[spirv ? ARG_EXTRA_SPIRV : ARG_EXTRA_DXIL]};

    add_words(words, "-nologo");
    add_pair(words, "-Fo", string_copy(output));
    add_pair(words, "-T", string_format("%s_%s", args_last(line, ARG_PROFILE, ""), model));
    add_pair(words, "-E", string_copy(args_last(line, ARG_ENTRY, "main")));
    for (size_t list = 0; list < COUNT_OF(defines); list++)
        for (size_t i = 0; i < defines[list]->count; i++)
            add_pair(words, "-D", string_copy(defines[list]->items[i]));
    for (size_t i = 0; i < options->values[ARG_INCLUDE].count; i++)
        add_pair(words, "-I", path_join(base, options->values[ARG_INCLUDE].items[i]));
    add_words(words, levels[level < 3 ? level : 3]);
    if (model_number(model) >= 602)
        add_words(words, "-enable-16bit-types");
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (args_have(options, switches[i].arg))
            add_words(words, switches[i].words);
    if (args_have(options, ARG_PDB) || args_have(options, ARG_EMBED_PDB))
        add_words(words, args_have(options, ARG_EMBED_PDB) ? "-Zi -Zsb -Qembed_debug" : "-Zi -Zsb");
    if (spirv)
        add_spirv_arguments(options, words);
    if (!spirv && args_have(options, ARG_STRIP_REFLECTION))
        add_words(words, "-Qstrip_reflect");
    if (!spirv && args_have(options, ARG_PDB))
        add_pair(words, "-Fd",
                 string_format("%.*sPDB/", (int)(path_base_name(output) - output), output));
    for (size_t list = 0; list < COUNT_OF(extras); list++)
        for (size_t i = 0; i < extras[list]->count; i++)
            add_words(words, extras[list]->items[i]);
}
