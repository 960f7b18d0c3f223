/* Reads a ShaderMake config, and names each line's outputs as ShaderMake does. */
#include "client/cli/build/shadermake.h"

#include <ctype.h>
#include <string.h>

#include "client/cli/build/text.h"
#include "client/cli/words.h"
#include "protocol/result.h"
#include "support/file.h"
#include "support/locations.h"
#include "support/table.h"

enum {
    LARGEST_CONFIG_MIB = 16
};

typedef struct {
    const Args *options;
    char *base, *source_directory;
    StringList lines; /* trimmed; a slot's group is its line's index */
} Config;

typedef struct {
    Config *config;
    Plan *plan;
    Report report;
    Buffer blocks; /* for each open #if, whether its lines count; the file itself comes first */
    Table seen;
    size_t spellings;
} Loader;

static const Flag line_flags[] = {
    {"-T", "PROFILE", "", .action = ARG_PROFILE},
    {"--profile", "PROFILE", "", .action = ARG_PROFILE},
    {"-E", "NAME", "", .action = ARG_ENTRY},
    {"--entryPoint", "NAME", "", .action = ARG_ENTRY},
    {"-D", "DEFINE", "", .action = ARG_DEFINE},
    {"--define", "DEFINE", "", .action = ARG_DEFINE},
    {"-o", "DIR", "", .action = ARG_OUT},
    {"--output", "DIR", "", .action = ARG_OUT},
    {"-O", "LEVEL", "", .action = ARG_LEVEL},
    {"--optimization", "LEVEL", "", .action = ARG_LEVEL},
    {"-s", "SUFFIX", "", .action = ARG_SUFFIX},
    {"--outputSuffix", "SUFFIX", "", .action = ARG_SUFFIX},
    {"-m", "MODEL", "", .action = ARG_MODEL},
    {"--shaderModel", "MODEL", "", .action = ARG_MODEL},
    {"--compilerOptionsDXIL", "OPTIONS", "", .action = ARG_EXTRA_DXIL},
    {"--compilerOptionsSPIRV", "OPTIONS", "", .action = ARG_EXTRA_SPIRV},
    {},
};

/* Only double quotes group, and nothing escapes. Returns false if a quote stays open. */
static bool split_line(const char *text, StringList *words)
{
    Buffer word = {};
    bool quoted = false;

    do {
        if (*text == '"')
            quoted = !quoted;
        else if (*text && (quoted || *text != ' '))
            buffer_append(&word, text, 1);
        else if (word.size)
            string_list_adopt(words, buffer_take_string(&word));
    } while (*text++);
    return !quoted;
}

static bool parse_line(const char *text, Args *line, Report *report)
{
    StringList words = {};
    FlagReader reader = {.usage = "", .flags = line_flags, .words = &words, .report = report};
    bool ok = (split_line(text, &words) || report_error(report, EXIT_USAGE, "a quote is open")) &&
              args_read(line, &reader) && shadermake_check_shared(line, report);

    string_list_free(&words);
    if (ok && !(args_have(line, ARG_OPERAND) && args_have(line, ARG_PROFILE)))
        return report_error(report, EXIT_USAGE, "expected a source and -T, as in 'a.hlsl -T ps'");
    /* Configs that were written on Windows part their paths with backslashes. */
    for (char *at = ok ? line->values[ARG_OPERAND].items[0] : NULL; at && (at = strchr(at, '\\'));)
        *at = '/';
    return ok;
}

/* 64-bit MurmurHash2 with the seed of libstdc++'s std::hash, its halves folded together. */
static uint32_t hash_key(Bytes key)
{
    const uint64_t factor = 0xC6A4A7935BD1E995u;
    uint64_t hash = 0xC70F6907u ^ key.size * factor;

    for (; key.size; key = bytes_skip(key, 8)) {
        uint64_t word = 0;
        for (size_t i = 0; i < 8 && i < key.size; i++)
            word |= (uint64_t)(unsigned char)key.data[i] << 8 * i;
        if (key.size >= 8) {
            word *= factor;
            word = (word ^ word >> 47) * factor;
        }
        hash = (hash ^ word) * factor;
    }
    hash = (hash ^ hash >> 47) * factor;
    hash ^= hash >> 47;
    return (uint32_t)(hash ^ hash >> 32);
}

/* The path of a line's blob, or with `defines` of one permutation, without an extension. */
static char *output_stem(const Args *options, const Args *line, const StringList *defines)
{
    const char *name = path_below(args_last(line, ARG_OPERAND, ""));
    const char *entry = args_last(line, ARG_ENTRY, "main");
    char *directory = path_join(args_last(options, ARG_OUT, ""), args_last(line, ARG_OUT, "."));
    Buffer stem = {}, key = {};

    if (args_have(options, ARG_FLATTEN) || args_have(line, ARG_OUT))
        name = path_base_name(name);
    buffer_append(&stem, name, (size_t)path_stem_length(name));
    if (strcmp(entry, "main") != 0)
        buffer_printf(&stem, "_%s", entry);
    buffer_append_string(&stem, args_last(line, ARG_SUFFIX, ""));
    if (defines && defines->count) {
        text_join(&key, defines, " ");
        buffer_printf(&stem, "_%08X", hash_key(buffer_bytes(&key)));
    }
    char *path = path_normalize(directory, buffer_string(&stem));
    buffer_free(&key);
    buffer_free(&stem);
    free(directory);
    return path;
}

static char *with_extension(const Args *options, const char *stem, const char *more)
{
    const char *usual = shadermake_is_spirv(options) ? ".spirv" : ".dxil";

    return string_format("%s%s%s", stem, args_last(options, ARG_EXTENSION, usual), more);
}

static void add_file(const Args *options, Job *job, const char *stem, const char *more,
                     const Packing *packing)
{
    char *name = string_format("g_%s_%s", path_base_name(stem), job->target);

    job_add_destination(job, (Destination){.path = with_extension(options, stem, more),
                                           .symbol = text_to_identifier(name),
                                           .output = OUTPUT_OBJECT,
                                           .packing = packing});
    free(name);
}

/* A shader without defines is its own blob. */
static void add_destinations(const Args *options, const Args *line, Job *job)
{
    char *blob = output_stem(options, line, NULL), *own = output_stem(options, line, &job->defines);
    bool bare = !job->defines.count;

    if (args_have(options, ARG_BINARY) || (bare && args_have(options, ARG_BINARY_BLOB)))
        add_file(options, job, own, "", &packing_plain);
    if (args_have(options, ARG_HEADER) || (bare && args_have(options, ARG_HEADER_BLOB)))
        add_file(options, job, own, ".h", &packing_shadermake_header);
    if (!bare && args_have(options, ARG_BINARY_BLOB))
        add_file(options, job, blob, "", &packing_shadermake_blob);
    if (!bare && args_have(options, ARG_HEADER_BLOB))
        add_file(options, job, blob, ".h", &packing_shadermake_blob_header);
    if (args_have(options, ARG_PDB) && !shadermake_is_spirv(options)) {
        char *directory = string_format("%.*sPDB", (int)(path_base_name(own) - own), own);
        job_add_destination(job, (Destination){directory, NULL, "pdb", &packing_plain, true});
    }
    free(own);
    free(blob);
}

/* Loading has shown that it parses. Returns a hash of its text. */
static uint64_t reparse(const Config *config, const Slot *slot, Args *line)
{
    char *text = braces_expand(config->lines.items[slot->group], slot->permutation);
    uint64_t hash = text_hash(0, text);

    parse_line(text, line, &(Report){});
    free(text);
    return hash;
}

static void describe(const void *state, const Slot *slot, Job *job)
{
    const Config *config = state;
    Args line = {};

    job->settings = reparse(config, slot, &line);
    job->source = path_join(config->source_directory, args_last(&line, ARG_OPERAND, ""));
    job->entry = string_copy(args_last(&line, ARG_ENTRY, "main"));
    job->target = shadermake_is_spirv(config->options) ? "spirv" : "dxil";
    job->line = slot->group + 1;
    job->column = 1;
    string_list_add_all(&job->defines, &line.values[ARG_DEFINE]);
    text_sort(&job->defines);
    add_destinations(config->options, &line, job);
    args_free(&line);
}

static void prepare(const void *state, const Slot *slot, const Job *job, scd_client *client,
                    Command *command)
{
    const Config *config = state;
    StringList words = {};
    Args line = {};

    reparse(config, slot, &line);
    char *stem = output_stem(config->options, &line, &job->defines);
    char *output = with_extension(config->options, stem, "");
    shadermake_arguments(config->options, &line, config->base, output, &words);
    string_list_add(&words, job->source);
    dxc_parse(client, &words, command);
    if (!command->request_count && !command->report.exit_code) {
        buffer_free(&command->report.out);
        report_error(&command->report, EXIT_USAGE,
                     "with --help or --version, DXC compiles nothing");
    }
    string_list_free(&words);
    free(output);
    free(stem);
    args_free(&line);
}

static void config_free(void *state)
{
    Config *config = state;

    string_list_free(&config->lines);
    free(config->source_directory);
    free(config->base);
    free(config);
}

/* A line that is given twice is one job. */
static bool add_spellings(Loader *loader, const char *text)
{
    size_t count = braces_count(text);

    if (!count)
        return report_error(&loader->report, EXIT_USAGE, "a '{' has no '}' after it");
    if (count > LIMIT_BUILD_JOBS - loader->spellings)
        return report_error(&loader->report, EXIT_USAGE,
                            "this takes the build past the limit of %d jobs", LIMIT_BUILD_JOBS);
    loader->spellings += count;
    for (size_t i = 0; i < count && !loader->report.exit_code; i++) {
        char *spelling = braces_expand(text, i);
        uint64_t hash = text_hash(0, spelling);
        Args line = {};
        if (!parse_line(spelling, &line, &loader->report) && !loader->report.exit_code)
            report_error(&loader->report, EXIT_USAGE, "a line cannot ask for help");
        if (!table_put(&loader->seen, TABLE_KEY(hash), loader))
            plan_add(loader->plan, loader->config->lines.count - 1, i);
        args_free(&line);
        free(spelling);
    }
    return !loader->report.exit_code;
}

static bool read_line(Loader *loader, const char *text)
{
    Buffer *blocks = &loader->blocks;
    char active = blocks->data[blocks->size - 1];
    bool closes = string_starts_with(text, "#endif");

    if (text[0] != '#')
        return !text[0] || string_starts_with(text, "//") || !active || add_spellings(loader, text);
    if (string_starts_with(text, "#ifdef "))
        active &= string_list_has(&loader->config->options->values[ARG_DEFINE], text + 7);
    else if (string_starts_with(text, "#if 0") || string_starts_with(text, "#if 1"))
        active &= text[4] == '1';
    else if (!closes && !string_starts_with(text, "#else"))
        return !active || report_error(&loader->report, EXIT_USAGE,
                                       "expected #ifdef, #if 0, #if 1, #else or #endif; comments "
                                       "start with //");
    else if (blocks->size == 1)
        return report_error(&loader->report, EXIT_USAGE, "'%s' has no #if before it", text);
    else if (--blocks->size, closes)
        return true;
    else
        active = blocks->data[blocks->size - 1] && !active;
    buffer_append(blocks, &active, 1);
    return true;
}

static char *collapse_blanks(Bytes line)
{
    Buffer text = {};

    for (size_t i = 0; i < line.size; i++) {
        if (isspace((unsigned char)line.data[i]))
            continue;
        if (text.size && isspace((unsigned char)line.data[i - 1]))
            buffer_append_string(&text, " ");
        buffer_append(&text, line.data + i, 1);
    }
    return buffer_take_string(&text);
}

bool shadermake_load(const void *options, Plan *plan, Buffer *error)
{
    static const FrontEnd front_end = {describe, prepare, config_free};
    Config *config = memory_zeroed(1, sizeof *config);
    Loader loader = {.config = config, .plan = plan};
    char *anchor = path_absolute(args_have(options, ARG_IGNORE_CONFIG_DIR) ? "file" : plan->path);
    Buffer file = {};
    int cause = file_read(plan->path, (size_t)LARGEST_CONFIG_MIB << 20, &file);
    Bytes rest = bytes_without_bom(buffer_bytes(&file)), line;
    bool ok = !cause && !memchr(rest.data, 0, rest.size);

    *config = (Config){.options = options, .base = path_directory(anchor)};
    config->source_directory = path_join(config->base, args_last(options, ARG_SOURCE_DIR, ""));
    plan->front_end = &front_end;
    plan->state = config;
    if (!ok)
        buffer_printf(error, "%s: %s", plan->path,
                      cause ? strerror(cause) : "holds a NUL byte; save it as UTF-8");
    words_mend_line_ends(&file);
    buffer_append(&loader.blocks, &(char){true}, 1);
    while (ok && bytes_take_line(&rest, &line)) {
        char *text = collapse_blanks(line);
        string_list_adopt(&config->lines, text);
        ok = read_line(&loader, text);
    }
    if (loader.report.exit_code) {
        const char *message = strstr(buffer_string(&loader.report.err), "error: ");
        buffer_printf(error, "%s:%zu:1: %.*s", plan->path, config->lines.count,
                      (int)strcspn(message, "\n"), message);
    }
    buffer_free(&loader.report.err);
    buffer_free(&loader.report.out);
    buffer_free(&loader.blocks);
    table_free(&loader.seen, NULL);
    buffer_free(&file);
    free(anchor);
    return ok;
}
