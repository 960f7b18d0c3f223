/* `shaderc-cli build`: reads its command line, or ShaderMake's, and runs the plan. */
#include <string.h>

#include "client/cli/build/manifest.h"
#include "client/cli/build/manifest_keys.h"
#include "client/cli/build/shadermake.h"
#include "client/cli/build/watch.h"
#include "client/cli/subcommands.h"
#include "support/file.h"

/* clang-format off */
#define BOTH_FORMS(letter, name, value, help, arg) \
    {letter, value, help, .action = (arg)}, {name, value, "The same as " letter, .action = (arg)}

#define SHARED_FLAGS \
    BOTH_FORMS("-o", "--out", "DIR", "Where outputs go", ARG_OUT), \
    {"--watch", NULL, "Go on, and rebuild what each edit touches", .action = ARG_WATCH}, \
    {"--dry-run", NULL, "List the jobs and their outputs", .action = ARG_DRY_RUN}, \
    {"--report", "FILE", "Write each job's result as JSON", .action = ARG_REPORT}, \
    {"--trace", "FILE", "Write a timeline that Perfetto opens", .action = ARG_TRACE}, \
    {"--verify", NULL, "Compile reused results again, and compare", .action = ARG_VERIFY}, \
    {"--explain", NULL, "Say why each job was compiled or reused", .action = ARG_EXPLAIN}, \
    {"--no-cache", NULL, "Really compile every job", .action = ARG_NO_CACHE}

static const Flag manifest_flags[] = {
    SHARED_FLAGS,
    {"--schema", NULL, "Print the manifest's JSON Schema", .action = ARG_SCHEMA},
    {},
};

static const Flag shadermake_flags[] = {
    BOTH_FORMS("-p", "--platform", "NAME", "DXIL or SPIRV", ARG_PLATFORM),
    BOTH_FORMS("-c", "--config", "FILE", "The config", ARG_OPERAND),
    SHARED_FLAGS,
    BOTH_FORMS("-b", "--binary", NULL, "A file for each permutation", ARG_BINARY),
    BOTH_FORMS("-h", "--header", NULL, "A header for each permutation", ARG_HEADER),
    BOTH_FORMS("-B", "--binaryBlob", NULL, "A blob for each shader", ARG_BINARY_BLOB),
    BOTH_FORMS("-H", "--headerBlob", NULL, "That blob as a header", ARG_HEADER_BLOB),
    BOTH_FORMS("-m", "--shaderModel", "X_Y", "6_5 by default", ARG_MODEL),
    BOTH_FORMS("-O", "--optimization", "N", "From 0 to 3, the default", ARG_LEVEL),
    BOTH_FORMS("-X", "--compilerOptions", "TEXT", "More arguments for DXC", ARG_EXTRA),
    BOTH_FORMS("-I", "--include", "DIR", "Search here for includes", ARG_INCLUDE),
    BOTH_FORMS("-D", "--define", "NAME[=VALUE]", "Define for every line", ARG_DEFINE),
    BOTH_FORMS("-f", "--force", NULL, "As --no-cache", ARG_NO_CACHE),
    {"--compiler", "DXC", "Use the library that belongs to this program", .action = ARG_COMPILER},
    {"--WX", NULL, "Fail on warnings", .action = ARG_WERROR},
    {"--allResourcesBound", NULL, "Pass -all_resources_bound", .action = ARG_ALL_BOUND},
    {"--PDB", NULL, "Write debug files to PDB/ beside the outputs", .action = ARG_PDB},
    {"--embedPDB", NULL, "Keep debug information in the code", .action = ARG_EMBED_PDB},
    {"--stripReflection", NULL, "Pass -Qstrip_reflect", .action = ARG_STRIP_REFLECTION},
    {"--matrixRowMajor", NULL, "Pass -Zpr", .action = ARG_ROW_MAJOR},
    {"--hlsl2021", NULL, "Pass -HV 2021", .action = ARG_HLSL_2021},
    {"--sourceDir", "DIR", "Where the config's paths start", .action = ARG_SOURCE_DIR},
    {"--ignoreConfigDir", NULL, "Start directories here, not at the config",
     .action = ARG_IGNORE_CONFIG_DIR},
    {"--outputExt", "EXT", "In place of .dxil or .spirv", .action = ARG_EXTENSION},
    {"--flatten", NULL, "Leave the sources' directories out", .action = ARG_FLATTEN},
    {"--vulkanMemoryLayout", "NAME", "dx, gl or scalar", .action = ARG_LAYOUT},
    {"--vulkanVersion", "X.Y", "1.3 by default", .action = ARG_VULKAN},
    {"--spirvExt", "NAME", "Allow this extension too", .action = ARG_SPIRV_EXTENSION},
    {"--sRegShift", "N", "Added to s registers; 100 by default", .action = ARG_S_SHIFT},
    {"--tRegShift", "N", "Added to t registers; 200 by default", .action = ARG_T_SHIFT},
    {"--bRegShift", "N", "Added to b registers; 300 by default", .action = ARG_B_SHIFT},
    {"--uRegShift", "N", "Added to u registers; 400 by default", .action = ARG_U_SHIFT},
    {"--noRegShifts", NULL, "Shift no register", .action = ARG_NO_SHIFTS},
    {"--slang", NULL, "Refused", .action = ARG_SLANG},
    {"--slangHLSL", NULL, "Refused", .action = ARG_SLANG},
    {"--project", "NAME", "No effect", .action = ARG_IGNORED},
    {"--relaxedInclude", "FILE", "No effect", .action = ARG_IGNORED},
    {"--retryCount", "N", "No effect", .action = ARG_IGNORED},
    {"--serial", NULL, "No effect", .action = ARG_IGNORED},
    {"--continue", NULL, "No effect: a build always does", .action = ARG_IGNORED},
    {"--colorize", NULL, "No effect", .action = ARG_IGNORED},
    {"--verbose", NULL, "No effect", .action = ARG_IGNORED},
    {"--compactProgress", NULL, "No effect", .action = ARG_IGNORED},
    {},
};
/* clang-format on */

static const char usage[] =
    "Usage: shaderc-cli build [shaders.yaml] [options]\n"
    "       shaderc-cli build -p DXIL|SPIRV -c FILE.cfg -o DIR -b|-h|-B|-H [options]\n"
    "Compiles every permutation that a manifest or a ShaderMake config names.\n"
    "With -p, --help lists ShaderMake's options.";

static bool is_for_shadermake(const StringList *arguments)
{
    static const char *const starts[] = {"-p", "-c", "--platform", "--config"};

    for (size_t i = 0; i < arguments->count; i++) {
        bool found = strcasecmp(path_extension(arguments->items[i]), "cfg") == 0;
        for (size_t j = 0; j < COUNT_OF(starts); j++)
            found |= string_starts_with(arguments->items[i], starts[j]);
        if (found)
            return true;
    }
    return false;
}

static int list_jobs(const Plan *plan)
{
    Report report = {};

    for (size_t i = 0; i < plan->count && !report.exit_code; i++) {
        Job job;
        plan_describe(plan, i, &job);
        job_append_label(&job, &report.out);
        for (size_t j = 0; j < job.destination_count; j++)
            buffer_printf(&report.out, "%s %s", j ? "," : " ->", job.destinations[j].path);
        buffer_append_string(&report.out, "\n");
        report_print(&report);
        job_free(&job);
    }
    return report.exit_code;
}

static int run(scd_client *client, const Args *args, bool for_shadermake)
{
    const ManifestOptions options = {args_last(args, ARG_OUT, NULL)};
    Guard guard = {};
    const Build build = {.path = args_last(args, ARG_OPERAND, "shaders.yaml"),
                         .load = for_shadermake ? shadermake_load : manifest_load,
                         .load_options = for_shadermake ? (const void *)args : &options,
                         .flags = (args_have(args, ARG_VERIFY) ? SCD_VERIFY : 0) |
                                  (args_have(args, ARG_EXPLAIN) ? SCD_EXPLAIN : 0) |
                                  (args_have(args, ARG_NO_CACHE) ? SCD_NO_CACHE : 0),
                         .report_path = args_last(args, ARG_REPORT, NULL),
                         .trace_path = args_last(args, ARG_TRACE, NULL),
                         .guard = &guard};
    bool lists = args_have(args, ARG_DRY_RUN);
    int exit_code = EXIT_USAGE;
    Plan plan = {};

    if (args_have(args, ARG_WATCH) && !lists)
        exit_code = watch_run(client, &build);
    else if (round_plan(&build, &plan))
        exit_code = lists ? list_jobs(&plan) : round_run(client, &build, &plan, NULL, NULL, NULL);
    plan_free(&plan);
    guard_free(&guard);
    return exit_code;
}

static int read_and_run(scd_client *client, const StringList *arguments, bool for_shadermake)
{
    Report report = {};
    FlagReader reader = {.usage = usage,
                         .flags = for_shadermake ? shadermake_flags : manifest_flags,
                         .words = arguments,
                         .report = &report};
    Args args = {};

    if (args_read(&args, &reader) && args_have(&args, ARG_SCHEMA)) {
        manifest_append_schema(&report.out);
    } else if (!flags_stopped(&reader) && (!for_shadermake || shadermake_accept(&args, &report))) {
        /* A client takes its compiler from the environment, which --compiler has changed. */
        scd_client *own = args_have(&args, ARG_COMPILER) ? scd_client_new(NULL) : NULL;
        report_raise(&report, run(own ? own : client, &args, for_shadermake));
        scd_client_free(own);
    }
    report_print(&report);
    args_free(&args);
    return report.exit_code;
}

int build_main(scd_client *client, const StringList *arguments)
{
    return read_and_run(client, arguments, is_for_shadermake(arguments));
}

int shadermake_main(scd_client *client, const StringList *arguments)
{
    return read_and_run(client, arguments, true);
}
