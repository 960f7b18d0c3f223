/* A stored value is a frame: a "result" with the indexes of the files that went into it, or a
 * "read" that names the path whose answer decides where to look next. */

#include "daemon/job.h"

#include <string.h>

#include "daemon/cache/history.h"
#include "daemon/workers.h"

static KeyFacts facts_of(const Job *job, const ScanKeys *scan)
{
    Format from = job->request.from;

    return (KeyFacts){
        .group = job->connection->group,
        .compiler = job->compiler,
        .request = &job->request,
        .resumes = job->resumes,
        .files = job->files,
        .file_count = job->scanned_count,
        .scan = scan,
        .is_self_contained = job->resumes || (from != FORMAT_GLSL && from != FORMAT_HLSL),
    };
}

void reuse_begin(Job *job, const ScanKeys *scan)
{
    const char *compiler = workers_identity(job->connection->daemon);

    if (!compiler) {
        job_enqueue(job);
        return;
    }
    job->compiler = string_copy(compiler);
    KeyFacts facts = facts_of(job, scan);
    job->keys = keys_of(&facts);
    job->level = job->keys.widest;
    job->path_key = job->keys.at[SHARING_SAME_REQUEST];
    reuse_look_up(job);
}

static void end_flight(Job *job)
{
    if (job->leads)
        table_remove(&job->connection->daemon->flights, TABLE_KEY(job->flight_key));
    job->leads = false;
}

static Job *take_follower(Job *job)
{
    Job *follower = list_pop(&job->followers);

    if (follower)
        follower->leader = NULL;
    return follower;
}

void reuse_withdraw(Job *job)
{
    Job *leader = job->leader;

    if (job->lookup)
        store_abandon(job->lookup);
    job->lookup = NULL;
    end_flight(job);
    for (Job *follower; (follower = take_follower(job));)
        job_wake(follower);
    if (leader) {
        job->leader = NULL;
        list_remove(&job->link);
        if (leader->is_cancelled && !leader->followers.count)
            job_drop(leader);
    }
}

static const Digest *key_at(const Job *job, Sharing level)
{
    return level < SHARING_SAME_REQUEST ? &job->keys.at[level] : &job->path_key;
}

static void explain_reuse(Job *job, Sharing level, const char *source)
{
    static const char *const likenesses[] = {
        [SHARING_SAME_TEXT] = "whose compiler saw the same text",
        [SHARING_SAME_FILES] = "on the same files, with the same defines in effect",
        [SHARING_SAME_REQUEST] = "with the same request and files",
    };

    if (!job->request.explain)
        return;
    free(job->explanation);
    job->explanation = string_format("reused: %s a job %s", source, likenesses[level]);
}

/* `key` is the one at `level` that the outcome holds for; NULL if it holds for no other job. */
static void hand_to_followers(Job *job, const Outcome *outcome, Sharing level, const Digest *key)
{
    end_flight(job);
    for (Job *follower; (follower = take_follower(job));) {
        if (key && digest_equal(key_at(follower, level), key)) {
            explain_reuse(follower, level, "ran once together with");
            job_finish(follower, outcome, true);
        } else {
            /* It waits at most once at each level, so jobs that cannot share do not queue up. */
            follower->level = level > follower->level ? level : follower->level + 1;
            job_wake(follower);
        }
    }
}

static bool decode_reads(const Job *job, const char *text, Outcome *outcome)
{
    for (char *end; text && *text; text = end) {
        size_t index = strtoul(text, &end, 10);
        if (end == text || index >= job->file_count)
            return false;
        outcome->reads = memory_extend(outcome->reads, outcome->read_count, sizeof *outcome->reads);
        outcome->reads[outcome->read_count++] = index;
    }
    return true;
}

static bool use_stored_result(Job *job, const Frame *frame, const Digest *key)
{
    Outcome outcome = {};
    Sharing level = job->keys.widest;
    bool ok = result_decode(frame, &outcome.result) &&
              decode_reads(job, json_string(frame->header, "reads"), &outcome);

    if (ok) {
        while (level < SHARING_SAME_REQUEST && !digest_equal(key_at(job, level), key))
            level++;
        explain_reuse(job, level, "the cache holds the result of");
        hand_to_followers(job, &outcome, level, key);
        job_finish(job, &outcome, true);
    }
    result_free(&outcome.result);
    free(outcome.reads);
    return ok;
}

static bool follow_decision(Job *job, const char *path)
{
    size_t count = job->file_count;

    if (!path || count >= LIMIT_JOB_PATHS || job_hold_file(job, path) != count)
        return false;
    reuse_withdraw(job);
    job->state = JOB_DECIDING;
    reuse_decide(job);
    return true;
}

void reuse_decide(Job *job)
{
    File *answer = job->files[job->file_count - 1];

    if (!job_await(job, answer))
        return;
    job->path_key = key_after(&job->path_key, answer);
    job->level = SHARING_SAME_REQUEST;
    reuse_look_up(job);
}

static void on_history(void *owner, const StoreAnswer *answer)
{
    Job *job = owner;
    KeyFacts facts = facts_of(job, NULL);
    char *reasons = history_explain(&facts, buffer_bytes(&answer->value));

    job->lookup = NULL;
    free(job->explanation);
    job->explanation = string_format("compiled: %s%s%s", reasons,
                                     job->obstacle ? "; it cannot be shared because " : "",
                                     job->obstacle ? job->obstacle : "");
    free(reasons);
    job_enqueue(job);
}

static void on_stored(void *owner, const StoreAnswer *answer)
{
    Job *job = owner;
    Frame frame;
    bool used = false;

    job->lookup = NULL;
    if (answer->found && !frame_decode(buffer_bytes(&answer->value), &frame)) {
        used = strcmp(frame.type, "result") == 0
                   ? use_stored_result(job, &frame, &answer->key)
                   : follow_decision(job, json_string(frame.header, "path"));
        frame_free(&frame);
    }
    if (used)
        return;
    if (!job->request.explain) {
        job_enqueue(job);
        return;
    }
    KeyFacts facts = facts_of(job, NULL);
    Digest keys[HISTORY_KEY_COUNT];
    history_keys(&facts, keys);
    job->lookup = store_get(job->connection->daemon->store, keys, COUNT_OF(keys), on_history, job);
}

void reuse_look_up(Job *job)
{
    Daemon *daemon = job->connection->daemon;
    Digest keys[STORE_MOST_KEYS];
    size_t count = 0;

    job->state = JOB_LOOKING_UP;
    if (job->level < SHARING_NONE) {
        job->flight_key = *key_at(job, job->level);
        job->leader = table_get(&daemon->flights, TABLE_KEY(job->flight_key));
        if (job->leader) {
            list_append(&job->leader->followers, &job->link, job);
            return;
        }
        job->leads = true;
        table_put(&daemon->flights, TABLE_KEY(job->flight_key), job);
    }
    for (Sharing level = job->file_count > job->scanned_count ? SHARING_SAME_REQUEST
                                                              : job->keys.widest;
         level < SHARING_NONE; level++)
        keys[count++] = *key_at(job, level);
    job->lookup = store_get(daemon->store, keys, count, on_stored, job);
}

/* Lays the path of decisions for the reads that no scan foresaw, and returns where it ends. */
static Digest store_decisions(const Job *job, Store *store)
{
    Digest key = job->keys.at[SHARING_SAME_REQUEST];

    for (size_t i = job->scanned_count; i < job->file_count; i++) {
        cJSON *header = header_new("read");
        Buffer value = {};
        json_put_string(header, "path", job->files[i]->path);
        frame_encode(&value, header, NULL, 0);
        store_put(store, &key, &value);
        key = key_after(&key, job->files[i]);
    }
    return key;
}

static void store_outcome(const Outcome *outcome, const Digest *key, Store *store)
{
    cJSON *header = header_new("result");
    Buffer reads = {}, value = {};

    for (size_t i = 0; i < outcome->read_count; i++)
        buffer_printf(&reads, " %zu", outcome->reads[i]);
    json_put_string(header, "reads", reads.data);
    if (result_encode(&value, header, &outcome->result))
        store_put(store, key, &value);
    buffer_free(&reads);
}

static void store_history(const Job *job, Store *store)
{
    KeyFacts facts = facts_of(job, NULL);
    Digest keys[HISTORY_KEY_COUNT];

    facts.file_count = job->file_count;
    history_keys(&facts, keys);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        Buffer record = {};
        history_encode(&facts, &record);
        store_put(store, &keys[i], &record);
    }
}

void reuse_publish(Job *job)
{
    Store *store = job->connection->daemon->store;
    const Outcome *outcome = &job->outcome;
    Status status = outcome->result.status;
    Sharing level = outcome->result.sharing;
    bool was_foreseen = job->file_count == job->scanned_count;

    if (!job->compiler)
        return;
    if (level < job->keys.widest)
        level = job->keys.widest;
    if (!was_foreseen && level < SHARING_SAME_REQUEST)
        level = SHARING_SAME_REQUEST;
    if (level == SHARING_NONE) {
        hand_to_followers(job, outcome, level, NULL);
        return;
    }

    Digest key = job->keys.at[level];
    if (status == STATUS_OK || status == STATUS_COMPILE_ERROR) {
        if (!was_foreseen)
            key = store_decisions(job, store);
        store_outcome(outcome, &key, store);
        if (!job->resumes)
            store_history(job, store);
    }
    hand_to_followers(job, outcome, level, was_foreseen ? &key : NULL);
}
