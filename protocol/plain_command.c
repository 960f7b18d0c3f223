#include "protocol/plain_command.h"

#include <string.h>

/* A stage's name starts with its key here. */
static const struct {
    const char *stage, *profile;
} default_profiles[] = {
    {"vert", "vs_6_0"}, {"frag", "ps_6_0"},  {"comp", "cs_6_0"}, {"geom", "gs_6_0"},
    {"tesc", "hs_6_0"}, {"tessc", "hs_6_0"}, {"tese", "ds_6_0"}, {"tesse", "ds_6_0"},
    {"task", "as_6_5"}, {"mesh", "ms_6_5"},
};

static const struct {
    const char *goal, *for_dxil, *for_spirv;
} optimizations[] = {
    {"none", "-Od", "-Od"},
    {"size", "-O3", "-Oconfig=-Os"},
    {"performance", "-O3", "-O3"},
};

/* An option's flag for one value; without a value here, the flag that its value is joined to. */
static const struct {
    const char *option, *value, *flag;
} glslc_flags[] = {
    {"stage", NULL, "-fshader-stage="},
    {"entry", NULL, "-fentry-point="},
    {"target-env", NULL, "--target-env="},
    {"target-spv", NULL, "--target-spv="},
    {"std", NULL, "-std="},
    {"limit", NULL, "-flimit="},
    {"optimize", "none", "-O0"},
    {"optimize", "size", "-Os"},
    {"optimize", "performance", "-O"},
    {"debug", "true", "-g"},
    {"language", "glsl", "-xglsl"},
    {"language", "hlsl", "-xhlsl"},
    {"emit", "assembly", "-S"},
    {"emit", "preprocessed", "-E"},
    {"no-warnings", "true", "-w"},
    {"warnings-as-errors", "true", "-Werror"},
    {"auto-bind-uniforms", "true", "-fauto-bind-uniforms"},
    {"auto-map-locations", "true", "-fauto-map-locations"},
    {"auto-combined-image-sampler", "true", "-fauto-combined-image-sampler"},
    {"invert-y", "true", "-finvert-y"},
    {"nan-clamp", "true", "-fnan-clamp"},
    {"hlsl-16bit-types", "true", "-fhlsl-16bit-types"},
    {"hlsl-iomap", "true", "-fhlsl-iomap"},
    {"hlsl-offsets", "true", "-fhlsl-offsets"},
    {"hlsl-functionality1", "true", "-fhlsl-functionality1"},
};

static void add_pair(StringList *words, const char *flag, const char *value)
{
    if (value) {
        string_list_add(words, flag);
        string_list_add(words, value);
    }
}

static const char *choose_profile(const Request *request)
{
    const char *profile = request_option(request, "profile");
    const char *stage = request_option(request, "stage");

    for (size_t index = 0; !profile && stage && index < COUNT_OF(default_profiles); index++) {
        if (string_starts_with(stage, default_profiles[index].stage))
            profile = default_profiles[index].profile;
    }
    return profile;
}

void dxc_declared_words(const Request *request, bool is_spirv, StringList *words)
{
    const char *goal = request_option(request, "optimize");
    const char *environment = is_spirv ? request_option(request, "target-env") : NULL;

    add_pair(words, "-T", choose_profile(request));
    add_pair(words, "-E", request_option(request, "entry"));
    if (environment)
        string_list_adopt(words, string_format("-fspv-target-env=%s%s", environment,
                                               strcmp(environment, "vulkan") == 0 ? "1.0" : ""));
    for (size_t index = 0; goal && index < COUNT_OF(optimizations); index++) {
        if (strcmp(goal, optimizations[index].goal) == 0)
            string_list_add(words, is_spirv ? optimizations[index].for_spirv
                                            : optimizations[index].for_dxil);
    }
    if (request_flag(request, "debug")) {
        string_list_add(words, "-Zi");
        if (!is_spirv && !string_list_has(&request->outputs, "pdb"))
            string_list_add(words, "-Qembed_debug");
    }
    for (size_t index = 0; index < request->defines.count; index++)
        add_pair(words, "-D", request->defines.items[index]);
    for (size_t index = 0; index < request->include_dirs.count; index++)
        add_pair(words, "-I", request->include_dirs.items[index]);
}

static void add_split(StringList *words, const char *text)
{
    for (size_t size; *(text += strspn(text, " ")); text += size) {
        size = strcspn(text, " ");
        string_list_adopt(words, bytes_to_string((Bytes){text, size}));
    }
}

static void add_glslc_option(const Option *option, StringList *words)
{
    int kind_size = (int)strcspn(option->value, " ");

    if (strcmp(option->name, "binding-base") == 0) {
        string_list_adopt(words, string_format("-f%.*s-binding-base", kind_size, option->value));
        add_split(words, option->value + kind_size);
    } else if (strcmp(option->name, "resource-set-binding") == 0) {
        string_list_add(words, "-fresource-set-binding");
        add_split(words, option->value);
    }
    for (size_t i = 0; i < COUNT_OF(glslc_flags); i++) {
        const char *value = glslc_flags[i].value;
        if (strcmp(glslc_flags[i].option, option->name) == 0 &&
            (!value || strcmp(value, option->value) == 0))
            string_list_adopt(
                words, string_format("%s%s", glslc_flags[i].flag, value ? "" : option->value));
    }
}

static void add_glslc_words(const Request *request, StringList *words)
{
    string_list_add(words, "glslc");
    for (size_t i = 0; i < request->option_count; i++)
        add_glslc_option(&request->options[i], words);
    for (size_t i = 0; i < request->defines.count; i++)
        string_list_adopt(words, string_format("-D%s", request->defines.items[i]));
    for (size_t i = 0; i < request->include_dirs.count; i++)
        add_pair(words, "-I", request->include_dirs.items[i]);
    add_pair(words, "-o", "replay.out");
}

static void add_dxc_words(const Request *request, StringList *words)
{
    bool is_spirv = request->to != FORMAT_DXIL && request->to != FORMAT_REFLECTION;

    string_list_add(words, "dxc");
    dxc_declared_words(request, is_spirv, words);
    for (size_t i = 0; i < request->option_count; i++)
        if (strcmp(request->options[i].name, "dxc-argument") == 0)
            string_list_add(words, request->options[i].value);
    if (is_spirv && !string_list_has(words, "-spirv"))
        string_list_add(words, "-spirv");
}

/* For cmd, and then the C library. A doubled quote keeps both inside the word. Only outside quotes
 * can a percent sign be escaped, and there PowerShell runs nothing for a dollar sign. Backslashes
 * are special only before a quote. */
static void append_for_cmd(Buffer *line, const char *word)
{
    buffer_append_string(line, "\"");
    for (size_t backslashes = 0;; word++) {
        for (size_t i = 0; strchr("\"%$", *word) && i < backslashes; i++)
            buffer_append_string(line, "\\");
        if (!*word)
            break;
        if (*word == '"')
            buffer_append_string(line, "\"\"");
        else if (*word == '%' || *word == '$')
            buffer_printf(line, "\"^%c\"", *word);
        else
            buffer_append(line, word, 1);
        backslashes = *word == '\\' ? backslashes + 1 : 0;
    }
    buffer_append_string(line, "\"");
}

void shell_append_word(Buffer *line, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";

    if (word[0] && !word[strspn(word, plain)] && !(SYSTEM_IS_WINDOWS && strchr(word, '%'))) {
        buffer_append_string(line, word);
        return;
    }
    if (SYSTEM_IS_WINDOWS) {
        append_for_cmd(line, word);
        return;
    }
    buffer_append_string(line, "'");
    for (; *word; word++)
        buffer_append(line, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    buffer_append_string(line, "'");
}

char *plain_command(const Request *request)
{
    StringList words = {};
    Buffer line = {};

    if (request->from != FORMAT_GLSL && request->from != FORMAT_HLSL)
        return NULL;
    (request->from == FORMAT_GLSL ? add_glslc_words : add_dxc_words)(request, &words);
    string_list_add(&words, request->path);
    for (size_t i = 0; i < words.count; i++) {
        buffer_append_string(&line, i ? " " : "");
        shell_append_word(&line, words.items[i]);
    }
    string_list_free(&words);
    return buffer_take_string(&line);
}
