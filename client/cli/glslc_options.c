/* glslc's flags: one table, from which both the parser and --help come. */
#include <string.h>

#include "client/cli/glslc.h"

typedef struct {
    const StringList *arguments;
    size_t next;
    GlslcSource current;
    GlslcOptions *options;
    GlslcPlan *plan;
    Report *report;
    bool has_stdin;
} Reader;

typedef enum {
    ALONE,
    JOINED,          /* the value follows in the same argument */
    JOINED_OR_APART, /* ... or is the next one; NULL when there is none */
} Shape;

typedef struct Flag Flag;
typedef bool FlagReader(Reader *reader, const Flag *flag, const char *value);

struct Flag {
    const char *name;
    Shape shape;
    FlagReader *read;
    const char *usage; /* what follows the name in the help */
    const char *help;
    const char *setting; /* the pass's option */
    const char *choices; /* the values allowed, parted by spaces */
};

static void print_help(Buffer *out);

/* The argument `ahead` places on, or NULL. */
static const char *peek(const Reader *reader, size_t ahead)
{
    size_t index = reader->next + ahead;

    return index < reader->arguments->count ? reader->arguments->items[index] : NULL;
}

/* The place of `word` among `words`, counted from 1; 0 when it is none of them. */
static int find_word(const char *words, Bytes word)
{
    for (int place = 1; *words; place++) {
        Bytes each = {words, strcspn(words, " ")};

        if (bytes_equal(each, word))
            return place;
        words += each.size + (words[each.size] == ' ');
    }
    return 0;
}

static bool read_number(const char *text, unsigned long long *number)
{
    char *end;

    *number = strtoull(text, &end, 0);
    return end != text && !*end && !strchr(text, '-') && *number <= UINT32_MAX;
}

static bool set(Reader *reader, const char *name, const char *value)
{
    GlslcOptions *options = reader->options;

    options->settings =
        memory_extend(options->settings, options->setting_count, sizeof *options->settings);
    options->settings[options->setting_count++] = (GlslcSetting){name, value};
    return true;
}

static bool add_borrowed(const char ***list, size_t *count, const char *text)
{
    *list = memory_extend(*list, *count, sizeof **list);
    (*list)[(*count)++] = text;
    return true;
}

/* An empty value is as good as none. */
static bool keep(char **slot, const char *value)
{
    string_replace(slot, *value ? value : NULL);
    return true;
}

static bool invalid_value(Reader *reader, const Flag *flag, const char *value)
{
    return glslc_error(reader->report, "invalid value '%s' in '%s%s'", value, flag->name, value);
}

static bool missing_value(Reader *reader, const Flag *flag)
{
    return glslc_error(reader->report, "argument to '%s' is missing (expected 1 value)",
                       flag->name);
}

static bool read_switch(Reader *reader, const Flag *flag, const char *value)
{
    return set(reader, flag->setting, "true");
}

static bool read_choice(Reader *reader, const Flag *flag, const char *value)
{
    if (!find_word(flag->choices, bytes_of_string(value)))
        return invalid_value(reader, flag, value);
    return set(reader, flag->setting, value);
}

static bool read_environment(Reader *reader, const Flag *flag, const char *value)
{
    if (strcmp(value, "opengl_compat") == 0)
        return glslc_error(reader->report, "opengl_compat is no longer supported");
    return read_choice(reader, flag, value);
}

static bool read_standard(Reader *reader, const Flag *flag, const char *value)
{
    static const char versions[] =
        "100 110 120 130 140 150 300 310 320 330 400 410 420 430 440 450 460";
    Bytes version = {value, strspn(value, "0123456789")};
    Bytes profile = bytes_of_string(value + version.size);

    if (!find_word(versions, version) ||
        (profile.size > 0 && !find_word("core es compatibility", profile)))
        return invalid_value(reader, flag, value);
    return set(reader, flag->setting, value);
}

static bool read_optimization(Reader *reader, const Flag *flag, const char *value)
{
    static const GlslcSetting levels[] = {{"", "performance"}, {"s", "size"}, {"0", "none"}};

    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        if (strcmp(levels[i].name, value) == 0)
            return set(reader, flag->setting, levels[i].value);
    }
    return invalid_value(reader, flag, value);
}

static bool read_define(Reader *reader, const Flag *flag, const char *value)
{
    if (!*value) {
        /* glslc calls this an error, and then compiles and succeeds. */
        buffer_append_string(&reader->report->err, "glslc: error: argument to '-D' is missing\n");
        return true;
    }
    if (string_starts_with(value, "GL_"))
        return glslc_error(reader->report, "names beginning with 'GL_' cannot be defined: -D%s",
                           value);
    if (bytes_contain((Bytes){value, strcspn(value, "=")}, "__"))
        buffer_printf(&reader->report->err,
                      "glslc: warning: names containing consecutive underscores are reserved: "
                      "-D%s\n",
                      value);
    return add_borrowed(&reader->options->defines, &reader->options->define_count, value);
}

/* Here and for -x, glslc goes on after a missing value, and may find more to say. */
static bool read_include_dir(Reader *reader, const Flag *flag, const char *value)
{
    if (value)
        add_borrowed(&reader->options->include_dirs, &reader->options->include_dir_count, value);
    else
        missing_value(reader, flag);
    return true;
}

static bool read_language(Reader *reader, const Flag *flag, const char *value)
{
    if (!value)
        missing_value(reader, flag);
    else if (!find_word(flag->choices, bytes_of_string(value)))
        return glslc_error(reader->report, "language not recognized: '%s'", value);
    reader->current.language = value;
    return true;
}

static bool read_stage(Reader *reader, const Flag *flag, const char *value)
{
    reader->current.stage = glslc_stage(value);
    return reader->current.stage ||
           glslc_error(reader->report, "stage not recognized: '%s'", value);
}

static bool read_entry(Reader *reader, const Flag *flag, const char *value)
{
    reader->current.entry = value;
    return true;
}

static bool read_output(Reader *reader, const Flag *flag, const char *value)
{
    return value ? keep(&reader->plan->output, value) : missing_value(reader, flag);
}

static bool read_format(Reader *reader, const Flag *flag, const char *value)
{
    reader->plan->format = (GlslcFormat)find_word("bin num c wgsl", bytes_of_string(value));
    return reader->plan->format != GLSLC_FORMAT_UNSET || invalid_value(reader, flag, value);
}

/* -c, -S and -E. The earliest stage to stop at wins, in any order. */
static bool read_mode(Reader *reader, const Flag *flag, const char *value)
{
    GlslcPlan *plan = reader->plan;

    plan->separately = true;
    if (strcmp(flag->name, "-S") == 0 && plan->emit == GLSLC_EMIT_BINARY) {
        plan->emit = GLSLC_EMIT_ASSEMBLY;
    } else if (flag->name[1] == 'E' || flag->name[1] == 'M') {
        plan->emit = GLSLC_EMIT_PREPROCESSED;
        if (!plan->output)
            keep(&plan->output, "-");
    }
    return true;
}

static bool read_rule_mode(Reader *reader, const Flag *flag, const char *value)
{
    if (reader->plan->rule != GLSLC_RULE_NONE)
        return glslc_error(reader->report, "both -M (or -MM) and -MD are specified. Only one "
                                           "should be used at one time.");
    if (strcmp(flag->name, "-MD") == 0) {
        reader->plan->rule = GLSLC_RULE_AS_FILE;
        return true;
    }
    reader->plan->rule = GLSLC_RULE_AS_OUTPUT;
    return set(reader, "no-warnings", "true") && read_mode(reader, flag, value);
}

/* -MF and -MT, whose value is never joined. */
static bool read_rule_name(Reader *reader, const Flag *flag, const char *value)
{
    bool is_file = strcmp(flag->name, "-MF") == 0;

    value = peek(reader, 0);
    if (!value)
        return glslc_error(reader->report, "missing dependency info %s after '%s'",
                           is_file ? "filename" : "target", flag->name);
    reader->next++;
    return keep(is_file ? &reader->plan->rule_file : &reader->plan->rule_target, value);
}

static bool read_limits(Reader *reader, const Flag *flag, const char *value)
{
    return glslc_read_limits("-flimit", bytes_of_string(value), &reader->options->limits,
                             reader->report);
}

static bool read_limit_file(Reader *reader, const Flag *flag, const char *value)
{
    Buffer text = {};
    bool ok;

    if (!value)
        return glslc_error(reader->report, "argument to '%s' is missing", flag->name);
    ok = glslc_read_file(value, &text, reader->report);
    if (ok)
        ok = glslc_read_limits(flag->name, buffer_bytes(&text), &reader->options->limits,
                               reader->report);
    else
        buffer_printf(&reader->report->err, "glslc: cannot read limits file: %s\n", value);
    buffer_free(&text);
    return ok;
}

/* Takes the stage that a binding flag may have first; "" when it has none. */
static const char *take_stage(Reader *reader)
{
    const char *stage = peek(reader, 0) ? glslc_stage(peek(reader, 0)) : NULL;

    reader->next += stage != NULL;
    return stage ? stage : "";
}

static bool read_binding_base(Reader *reader, const Flag *flag, const char *value)
{
    const char *stage = take_stage(reader);
    unsigned long long base;

    value = peek(reader, 0);
    if (!value && *stage) /* glslc gives the flag again where it means to give the stage */
        return glslc_error(reader->report, "Option %s with stage %s requires an offset argument",
                           flag->name, flag->name);
    if (!value)
        return glslc_error(reader->report, "Option %s requires at least one argument", flag->name);
    if (!read_number(value, &base))
        return glslc_error(reader->report, "invalid offset value %s for %s", value, flag->name);
    reader->next++;
    string_list_adopt(&reader->options->binding_bases,
                      string_format("%s %s%s%llu", flag->setting, stage, *stage ? " " : "", base));
    return true;
}

static bool triple_follows(const Reader *reader)
{
    return peek(reader, 2) && *peek(reader, 0) != '-' && *peek(reader, 1) != '-' &&
           *peek(reader, 2) != '-';
}

static bool read_resource_bindings(Reader *reader, const Flag *flag, const char *value)
{
    const char *stage = take_stage(reader);
    unsigned long long number;

    if (!triple_follows(reader)) {
        /* The misspelling is glslc's. */
        buffer_printf(&reader->report->err,
                      "glsc: error: Option %s requires at least 3 arguments\n", flag->name);
        report_raise(reader->report, EXIT_COMPILE_ERROR);
        return false;
    }
    for (; triple_follows(reader); reader->next += 3) {
        if (!read_number(peek(reader, 1), &number))
            return glslc_error(reader->report, "Invalid set number: %s", peek(reader, 1));
        if (!read_number(peek(reader, 2), &number))
            return glslc_error(reader->report, "Invalid binding number: %s", peek(reader, 2));
        string_list_adopt(&reader->options->resource_bindings,
                          string_format("%s%s%s %s %s", stage, *stage ? " " : "", peek(reader, 0),
                                        peek(reader, 1), peek(reader, 2)));
    }
    return true;
}

static bool read_id_bound(Reader *reader, const Flag *flag, const char *value)
{
    return set(reader, flag->setting, value);
}

/* Flags that answer at once, whatever follows them. */
static bool read_question(Reader *reader, const Flag *flag, const char *value)
{
    if (strcmp(flag->name, "--version") == 0)
        reader->options->wants_version = true;
    else if (strcmp(flag->name, "--show-limits") == 0)
        glslc_show_limits(&reader->report->out);
    else
        print_help(&reader->report->out);
    return false;
}

#define SWITCH(name, option, help) {name, ALONE, read_switch, "", help, option, NULL}
#define BASE(name, kind, help) {name, ALONE, read_binding_base, " [STAGE] N", help, kind, NULL}

/* The search is linear, so the flags that fill real command lines come first. */
static const Flag flags[] = {
    {"-D", JOINED, read_define, "NAME[=VALUE]", "define a macro", NULL, NULL},
    {"-I", JOINED_OR_APART, read_include_dir, " DIR", "look for includes in DIR", NULL, NULL},
    {"-o", JOINED_OR_APART, read_output, " FILE", "write to FILE; - is standard output", NULL,
     NULL},
    {"-O", JOINED, read_optimization, ", -Os, -O0", "optimize for speed, for size, or not",
     "optimize", NULL},
    {"-fshader-stage=", JOINED, read_stage, "STAGE", "the stage of the files that follow", NULL,
     NULL},
    {"--target-env=", JOINED, read_environment, "ENV", "the API to compile for", "target-env",
     "vulkan vulkan1.0 vulkan1.1 vulkan1.2 vulkan1.3 vulkan1.4 opengl opengl4.5"},
    {"--target-spv=", JOINED, read_choice, "VERSION", "the version of SPIR-V", "target-spv",
     "spv1.0 spv1.1 spv1.2 spv1.3 spv1.4 spv1.5 spv1.6"},
    {"-std=", JOINED, read_standard, "VERSION", "override #version: 310es, 450core...", "std",
     NULL},
    {"-x", JOINED_OR_APART, read_language, " LANGUAGE", "the language of the files that follow",
     NULL, "glsl hlsl"},
    {"-fentry-point=", JOINED, read_entry, "NAME", "the entry of the HLSL files that follow", NULL,
     NULL},
    {"-c", ALONE, read_mode, "", "compile each file to an output of its own", NULL, NULL},
    {"-S", ALONE, read_mode, "", "write SPIR-V assembly", NULL, NULL},
    {"-E", ALONE, read_mode, "", "only preprocess", NULL, NULL},
    {"-mfmt=", JOINED, read_format, "bin|c|num", "binary, a C initializer, or bare numbers", NULL,
     NULL},
    {"-M", ALONE, read_rule_mode, "", "print a make rule instead of compiling", NULL, NULL},
    {"-MM", ALONE, read_rule_mode, "", "as -M", NULL, NULL},
    {"-MD", ALONE, read_rule_mode, "", "compile, and write the rule to OUTPUT.d", NULL, NULL},
    {"-MF", ALONE, read_rule_name, " FILE", "where -MD writes the rule", NULL, NULL},
    {"-MT", ALONE, read_rule_name, " TARGET", "the rule's target, written as it is", NULL, NULL},
    SWITCH("-g", "debug", "keep names and source text"),
    SWITCH("-w", "no-warnings", "hide warnings"),
    SWITCH("-Werror", "warnings-as-errors", "fail on warnings"),
    SWITCH("-fauto-bind-uniforms", "auto-bind-uniforms", "give bindings to uniforms without"),
    SWITCH("-fauto-map-locations", "auto-map-locations", "give locations to variables without"),
    SWITCH("-fauto-combined-image-sampler", "auto-combined-image-sampler",
           "fold samplers into their textures"),
    SWITCH("-finvert-y", "invert-y", "negate the y of output positions"),
    SWITCH("-fnan-clamp", "nan-clamp", "min, max and clamp pass over a NaN"),
    SWITCH("-fpreserve-bindings", "preserve-bindings", "keep unused bindings (newer shaderc)"),
    {"-fmax-id-bound=", JOINED, read_id_bound, "N", "the optimizer's largest id (newer shaderc)",
     "max-id-bound", NULL},
    SWITCH("-fhlsl-16bit-types", "hlsl-16bit-types", "allow HLSL's 16-bit types"),
    SWITCH("-fhlsl-iomap", "hlsl-iomap", "bind by HLSL register class"),
    SWITCH("-fhlsl-offsets", "hlsl-offsets", "pack GLSL blocks as HLSL does"),
    SWITCH("-fhlsl-functionality1", "hlsl-functionality1", "use SPV_GOOGLE_hlsl_functionality1"),
    SWITCH("-fhlsl_functionality1", "hlsl-functionality1", "the same"),
    BASE("-fimage-binding-base", "image", "the first binding for images"),
    BASE("-fsampler-binding-base", "sampler", "... for samplers"),
    BASE("-ftexture-binding-base", "texture", "... for textures"),
    BASE("-fubo-binding-base", "ubo", "... for uniform buffers"),
    BASE("-fcbuffer-binding-base", "ubo", "... for the same, by HLSL's name"),
    BASE("-fssbo-binding-base", "ssbo", "... for storage buffers"),
    BASE("-fuav-binding-base", "uav", "... for unordered access views"),
    {"-fresource-set-binding", ALONE, read_resource_bindings, " [STAGE] (REGISTER SET BINDING)...",
     "place HLSL registers", NULL, NULL},
    {"-flimit=", JOINED, read_limits, "'NAME VALUE ...'", "set resource limits", NULL, NULL},
    {"-flimit-file", JOINED_OR_APART, read_limit_file, " FILE", "read resource limits from FILE",
     NULL, NULL},
    {"--show-limits", ALONE, read_question, "", "list the limits and their defaults", NULL, NULL},
    {"--version", ALONE, read_question, "", "name the compiler in use", NULL, NULL},
    {"--help", ALONE, read_question, "", "print this text", NULL, NULL},
    {"-h", ALONE, read_question, "", "the same", NULL, NULL},
};

static void print_help(Buffer *out)
{
    enum {
        COLUMN = 34
    };

    buffer_append_string(out, "glslc - Compile shaders into SPIR-V, through shadercd\n\n"
                              "Usage: glslc [options] file...\n\n"
                              "The file - is standard input. @FILE stands for the words in FILE.\n"
                              "\nOptions:\n");
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        int room = COLUMN - (int)strlen(flag->name);

        buffer_printf(out, "  %s%-*s %s\n", flag->name, room, flag->usage, flag->help);
        if (flag->choices)
            buffer_printf(out, "    %s\n", flag->choices);
    }
}

static bool read_source(Reader *reader, const char *path)
{
    GlslcOptions *options = reader->options;

    if (strcmp(path, "-") == 0) {
        if (reader->has_stdin)
            return glslc_error(reader->report, "specifying standard input \"-\" as input more "
                                               "than once is not allowed.");
        reader->has_stdin = true;
    }
    reader->current.path = path;
    options->sources =
        memory_extend(options->sources, options->source_count, sizeof *options->sources);
    options->sources[options->source_count++] = reader->current;
    return true;
}

static bool read_argument(Reader *reader, const char *argument)
{
    if (argument[0] != '-' || !argument[1])
        return read_source(reader, argument);

    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        const char *value;

        if (flag->name[1] != argument[1] || !string_starts_with(argument, flag->name))
            continue;
        value = argument + strlen(flag->name);
        if (flag->shape == ALONE && *value)
            continue;
        if (flag->shape == JOINED_OR_APART && !*value) {
            value = peek(reader, 0);
            reader->next++;
        }
        return flag->read(reader, flag, value);
    }
    return glslc_error(reader->report, "%s: '%s'",
                       argument[1] == '-' ? "unsupported option" : "unknown argument", argument);
}

bool glslc_options_read(const StringList *arguments, GlslcOptions *options, GlslcPlan *plan,
                        Report *report)
{
    Reader reader = {.arguments = arguments, .options = options, .plan = plan, .report = report};

    while (reader.next < arguments->count) {
        if (!read_argument(&reader, arguments->items[reader.next++]))
            return false;
    }
    return true;
}

void glslc_options_free(GlslcOptions *options)
{
    free(options->sources);
    free(options->settings);
    free(options->defines);
    free(options->include_dirs);
    string_list_free(&options->limits);
    string_list_free(&options->binding_bases);
    string_list_free(&options->resource_bindings);
}
