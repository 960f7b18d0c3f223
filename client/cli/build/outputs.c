#include "client/cli/build/outputs.h"

#include <errno.h>
#include <string.h>

#include "client/cli/build/text.h"
#include "protocol/result.h"
#include "support/file.h"

typedef struct {
    size_t *jobs;
    size_t count, ended;
    bool failed;
    Table blobs; /* its keys are the distinct code */
} Bundle;

struct Outputs {
    const Plan *plan;
    Guard *guard;
    Bundle *bundles;
    Bytes *code; /* by job, while its bundle is open */
};

static bool holds(const char *path, Bytes contents)
{
    FileFacts facts = file_facts(path);
    Buffer old = {};
    bool same = facts.kind == KIND_FILE && facts.size == contents.size &&
                !file_read(path, contents.size, &old) && bytes_equal(buffer_bytes(&old), contents);

    buffer_free(&old);
    return same;
}

int output_update(const char *path, Bytes contents, unsigned directory_mode)
{
    int error = holds(path, contents) ? 0 : file_replace(path, contents);

    if (error != ENOENT)
        return error;
    char *directory = path_directory(path);
    error = directory_make(directory, directory_mode);
    free(directory);
    return error ? error : file_replace(path, contents);
}

bool output_write(Report *report, const char *path, Bytes contents)
{
    int error = output_update(path, contents, 0777);

    return !error ||
           report_error(report, EXIT_COMPILE_ERROR, "cannot write '%s': %s", path, strerror(error));
}

Outputs *outputs_new(const Plan *plan, Guard *guard)
{
    Outputs *outputs = memory_zeroed(1, sizeof *outputs);

    *outputs = (Outputs){plan, guard, memory_zeroed(plan->bundle_count + 1, sizeof(Bundle)),
                         memory_zeroed(plan->count, sizeof *outputs->code)};
    for (size_t i = 0; i < plan->count; i++) {
        Bundle *bundle = &outputs->bundles[plan->slots[i].bundle];
        bundle->jobs = memory_extend(bundle->jobs, bundle->count, sizeof i);
        bundle->jobs[bundle->count++] = i;
    }
    return outputs;
}

static void pack_and_write(Guard *guard, const Destination *destination, const char *path,
                           const Member *members, size_t count, Report *report)
{
    Buffer file = {};

    destination->packing->pack(&(Contents){destination->symbol, members, count}, &file);
    if (file.size > UINT32_MAX)
        report_error(report, EXIT_CRASH_OR_LIMIT, "'%s' would pass the limit of 4 GiB", path);
    else
        guard_write(guard, path, destination->symbol, buffer_bytes(&file), report);
    buffer_free(&file);
}

static void write_single(Guard *guard, const Job *job, const Destination *destination,
                         const scd_result *result, Report *report)
{
    const Member member = {job->defines, output_bytes(result, destination->output)};
    const char *name = scd_result_output_file_name(result, destination->output);
    char *path = destination->is_directory && name ? path_join(destination->path, name)
                                                   : string_copy(destination->path);

    if (!member.code.data)
        report_error(report, EXIT_COMPILE_ERROR, "the compiler gave no %s", destination->output);
    else
        pack_and_write(guard, destination, path, &member, 1, report);
    free(path);
}

static void write_bundle(const Outputs *outputs, const Bundle *bundle, const Job *last,
                         Report *report)
{
    Member *members = memory_zeroed(bundle->count, sizeof *members);

    for (size_t i = 0; i < bundle->count; i++) {
        Job job;
        plan_describe(outputs->plan, bundle->jobs[i], &job);
        members[i] = (Member){job.defines, outputs->code[bundle->jobs[i]]};
        job.defines = (StringList){};
        job_free(&job);
    }
    for (size_t i = 0; i < last->destination_count; i++) {
        const Destination *destination = &last->destinations[i];
        if (destination->packing->bundles)
            pack_and_write(outputs->guard, destination, destination->path, members, bundle->count,
                           report);
    }
    for (size_t i = 0; i < bundle->count; i++)
        string_list_free(&members[i].defines);
    free(members);
}

void outputs_take(Outputs *outputs, size_t index, const scd_result *result, Report *report)
{
    uint32_t number = outputs->plan->slots[index].bundle;
    Bundle *bundle = &outputs->bundles[number];
    Job job;

    plan_describe(outputs->plan, index, &job);
    guard_add_input(outputs->guard, job.source);
    for (size_t i = 0; result && i < job.destination_count; i++)
        if (!job.destinations[i].packing->bundles)
            write_single(outputs->guard, &job, &job.destinations[i], result, report);
    if (number) {
        bundle->failed |= !result || !output_bytes(result, OUTPUT_OBJECT).data;
        if (!bundle->failed)
            outputs->code[index] =
                table_intern(&bundle->blobs, output_bytes(result, OUTPUT_OBJECT));
        if (++bundle->ended == bundle->count && !bundle->failed)
            write_bundle(outputs, bundle, &job, report);
        if (bundle->ended == bundle->count)
            table_free(&bundle->blobs, NULL);
    }
    job_free(&job);
}

void outputs_free(Outputs *outputs)
{
    for (size_t i = 0; i <= outputs->plan->bundle_count; i++) {
        table_free(&outputs->bundles[i].blobs, NULL);
        free(outputs->bundles[i].jobs);
    }
    free(outputs->bundles);
    free(outputs->code);
    free(outputs);
}
