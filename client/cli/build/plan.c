#include "client/cli/build/plan.h"

#include <limits.h>
#include <string.h>

#include "client/cli/build/text.h"
#include "support/file.h"
#include "support/table.h"

enum {
    LONGEST_FILE_NAME = 255
};

/* Paths are held as hashes, each of which leads to the slot that came first. */
typedef struct {
    Plan *plan;
    Buffer *error;
    const char *directory;
    Table read, written, members;
} Claims;

void job_add_destination(Job *job, Destination destination)
{
    job->destinations[job->destination_count++] = destination;
}

void job_append_label(const Job *job, Buffer *label)
{
    buffer_printf(label, "%s (%s%s%s)%s", job->source, job->entry ? job->entry : "",
                  job->entry ? ", " : "", job->target, job->defines.count ? " " : "");
    text_join(label, &job->defines, " ");
}

void job_free(Job *job)
{
    for (size_t i = 0; i < job->destination_count; i++) {
        free(job->destinations[i].path);
        free(job->destinations[i].symbol);
    }
    free(job->source);
    free(job->entry);
    string_list_free(&job->defines);
    *job = (Job){};
}

void plan_add(Plan *plan, size_t group, size_t permutation)
{
    plan->slots = memory_extend(plan->slots, plan->count, sizeof *plan->slots);
    plan->slots[plan->count++] =
        (Slot){.group = (uint32_t)group, .permutation = (uint32_t)permutation};
}

void plan_describe(const Plan *plan, size_t index, Job *job)
{
    *job = (Job){};
    plan->front_end->describe(plan->state, &plan->slots[index], job);
}

void plan_append_label(const Plan *plan, size_t index, Buffer *label)
{
    Job job;

    plan_describe(plan, index, &job);
    job_append_label(&job, label);
    job_free(&job);
}

static uint64_t hash_path(const Claims *claims, const char *path)
{
    char *absolute = path_fold(path_normalize(claims->directory, path));
    uint64_t hash = text_hash(0, absolute);

    free(absolute);
    return hash;
}

static void append_job_line(const Claims *claims, const Slot *slot)
{
    Job job;

    plan_describe(claims->plan, (size_t)(slot - claims->plan->slots), &job);
    buffer_printf(claims->error, "\n  line %zu: ", job.line);
    job_append_label(&job, claims->error);
    job_free(&job);
}

/* `other` may be NULL. */
static bool refuse(const Claims *claims, const Job *job, const char *path, const char *cause,
                   const Slot *other, const Slot *slot)
{
    buffer_printf(claims->error, "%s:%zu:%zu: %s %s:", claims->plan->path, job->line, job->column,
                  path, cause);
    if (other && other != slot)
        append_job_line(claims, other);
    append_job_line(claims, slot);
    return false;
}

/* Whether `path` is where the slot's job puts its bundle. */
static bool bundles_at(const Claims *claims, const Slot *slot, uint64_t path)
{
    uint64_t key[] = {path, 0};

    return slot->bundle && table_get(&claims->members, TABLE_KEY(key));
}

static bool claim_destination(Claims *claims, Slot *slot, const Job *job,
                              const Destination *destination, uint64_t defines)
{
    const char *name = destination->path;
    uint64_t path = hash_path(claims, name);
    const Slot *other = table_get(&claims->written, TABLE_KEY(path));

    if (strlen(path_base_name(name)) > LONGEST_FILE_NAME)
        return refuse(claims, job, name, "is too long for a file's name", NULL, slot);
    if (table_get(&claims->read, TABLE_KEY(path)))
        return refuse(claims, job, name, "is an input, and would be overwritten", NULL, slot);
    if (other && !(destination->packing->bundles && bundles_at(claims, other, path)))
        return refuse(claims, job, name, "would be written twice", other, slot);
    if (!other)
        table_put(&claims->written, TABLE_KEY(path), slot);
    if (!destination->packing->bundles)
        return true;

    uint64_t bundle[] = {path, 0}, member[] = {path, defines};
    const Slot *twin = table_put(&claims->members, TABLE_KEY(member), slot);
    if (twin)
        return refuse(claims, job, name, "would hold two shaders with the same defines", twin,
                      slot);
    table_put(&claims->members, TABLE_KEY(bundle), slot);
    if (!slot->bundle)
        slot->bundle = other ? other->bundle : (uint32_t)++claims->plan->bundle_count;
    return true;
}

static bool claim_job(Claims *claims, Slot *slot, const Job *job)
{
    uint64_t source = hash_path(claims, job->source), defines = 1;
    const Slot *writer = table_get(&claims->written, TABLE_KEY(source));

    if (writer)
        return refuse(claims, job, job->source, "is an input, and would be overwritten", NULL,
                      writer);
    table_put(&claims->read, TABLE_KEY(source), slot);
    for (size_t i = 0; i < job->defines.count; i++)
        defines += text_hash(0, job->defines.items[i]);
    uint64_t name = text_hash(text_hash(source + defines, job->entry), job->target);
    slot->name = (uint32_t)name;
    slot->identity = name + job->settings;
    for (size_t i = 0; i < job->destination_count; i++) {
        const Destination *destination = &job->destinations[i];
        slot->identity = text_hash(slot->identity, destination->path);
        slot->identity = text_hash(slot->identity, destination->symbol);
        if (!destination->is_directory &&
            !claim_destination(claims, slot, job, destination, defines))
            return false;
    }
    return true;
}

/* An archive changes when it loses a job, so the jobs that stay must count as changed. */
static void identify_bundles(Plan *plan)
{
    uint64_t *members = memory_zeroed(plan->bundle_count + 1, sizeof *members);

    for (const Slot *slot = plan->slots; slot < plan->slots + plan->count; slot++)
        if (slot->bundle)
            members[slot->bundle] = members[slot->bundle] * 31 + slot->identity;
    for (Slot *slot = plan->slots; slot < plan->slots + plan->count; slot++)
        slot->identity += members[slot->bundle];
    free(members);
}

bool plan_check(Plan *plan, Buffer *error)
{
    char *directory = path_absolute(".");
    Claims claims = {.plan = plan, .error = error, .directory = directory};
    uint64_t own_path = hash_path(&claims, plan->path);
    bool ok = true;

    table_put(&claims.read, TABLE_KEY(own_path), plan);
    for (size_t i = 0; ok && i < plan->count; i++) {
        Job job;
        plan_describe(plan, i, &job);
        ok = claim_job(&claims, &plan->slots[i], &job);
        job_free(&job);
    }
    if (plan->bundle_count)
        identify_bundles(plan);
    table_free(&claims.read, NULL);
    table_free(&claims.written, NULL);
    table_free(&claims.members, NULL);
    free(directory);
    return ok;
}

void plan_free(Plan *plan)
{
    if (plan->front_end)
        plan->front_end->free(plan->state);
    for (size_t i = 0; i < plan->search_count; i++)
        search_free(&plan->searches[i]);
    free(plan->searches);
    free(plan->slots);
    free(plan->path);
    *plan = (Plan){};
}
