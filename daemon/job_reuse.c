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

static Digest local_key(const Job *job, const Digest *key)
{
    return key_in_group(job->connection->group, key);
}

static RemoteGroup *remote_group_of(const Job *job)
{
    return remote_group(job->connection->daemon->remote, job->connection->group);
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

void reuse_stop_looking(Job *job)
{
    if (job->lookup)
        store_abandon(job->lookup);
    if (job->remote_lookup)
        remote_abandon(job->remote_lookup);
    job->lookup = NULL;
    job->remote_lookup = NULL;
}

void reuse_withdraw(Job *job)
{
    Job *leader = job->leader;

    reuse_stop_looking(job);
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

static bool use_stored_result(Job *job, const Frame *frame, Sharing level, bool is_remote)
{
    Outcome outcome = {};
    bool ok = outcome_decode(frame, job->file_count, &outcome);

    if (ok) {
        reuse_stop_looking(job);
        job->is_remote = is_remote;
        explain_reuse(job, level,
                      is_remote ? "the shared cache holds the result of"
                                : "the cache holds the result of");
        hand_to_followers(job, &outcome, level, key_at(job, level));
        job_finish(job, &outcome, true);
    }
    outcome_free(&outcome);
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

/* Only a job whose files are all known beforehand can go to the farm. */
static void enqueue_and_offer(Job *job)
{
    if (!job->resumes && !job->answer && !job->request.verify && !job->obstacle &&
        job->file_count == job->scanned_count)
        job->offer = farm_offer(remote_group_of(job), job);
    job_enqueue(job);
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
    enqueue_and_offer(job);
}

static void stop_waiting(Job *job)
{
    job->has_stopped_waiting = true;
    if (!job->request.explain) {
        enqueue_and_offer(job);
        return;
    }
    KeyFacts facts = facts_of(job, NULL);
    Digest keys[HISTORY_KEY_COUNT];
    history_keys(&facts, keys);
    job->lookup = store_get(job->connection->daemon->store, keys, COUNT_OF(keys), on_history, job);
}

/* False when the job is left as it was. */
static bool use_value(Job *job, Sharing level, const Buffer *value, bool is_remote)
{
    Frame frame;

    if (frame_decode(buffer_bytes(value), &frame))
        return false;
    bool used =
        strcmp(frame.type, "result") == 0
            ? use_stored_result(job, &frame, level, is_remote)
            : !job->has_stopped_waiting && follow_decision(job, json_string(frame.header, "path"));
    frame_free(&frame);
    return used;
}

/* A look-up tries the keys from this level to the narrowest. */
static Sharing first_level(const Job *job)
{
    return job->file_count > job->scanned_count ? SHARING_SAME_REQUEST : job->keys.widest;
}

static Sharing level_of(const Job *job, size_t key_index)
{
    size_t level = first_level(job) + key_index;

    return level == SHARING_SAME_TEXT || level == SHARING_SAME_FILES ? (Sharing)level
                                                                     : SHARING_SAME_REQUEST;
}

static void on_remote_overdue(void *owner)
{
    Job *job = owner;

    /* A queued job lets go of the files that its decisions led through. */
    if (job->file_count > job->scanned_count)
        reuse_stop_looking(job);
    stop_waiting(job);
}

static void on_remote_answer(void *owner, size_t index, const Buffer *value)
{
    Job *job = owner;
    Sharing level = level_of(job, index);

    job->remote_lookup = NULL;
    if (value) {
        Digest key = local_key(job, key_at(job, level));
        Buffer copy = {};
        buffer_append_bytes(&copy, buffer_bytes(value));
        store_put(job->connection->daemon->store, &key, &copy);
    }
    if (!(value && use_value(job, level, value, true)) && !job->has_stopped_waiting)
        stop_waiting(job);
}

static void on_stored(void *owner, const StoreAnswer *answer)
{
    static const LookupEvents events = {on_remote_overdue, on_remote_answer};
    Job *job = owner;
    Digest keys[STORE_MOST_KEYS];
    size_t count = 0;

    job->lookup = NULL;
    if (answer->found && use_value(job, level_of(job, answer->index), &answer->value, false))
        return;
    for (Sharing level = first_level(job); level < SHARING_NONE; level++)
        keys[count++] = *key_at(job, level);
    job->remote_lookup = remote_get(remote_group_of(job), keys, count, &events, job);
    if (!job->remote_lookup)
        stop_waiting(job);
}

void reuse_look_up(Job *job)
{
    Daemon *daemon = job->connection->daemon;
    Digest keys[STORE_MOST_KEYS];
    size_t count = 0;

    job->state = JOB_LOOKING_UP;
    if (job->level < SHARING_NONE) {
        job->flight_key = local_key(job, key_at(job, job->level));
        job->leader = table_get(&daemon->flights, TABLE_KEY(job->flight_key));
        if (job->leader) {
            list_append(&job->leader->followers, &job->link, job);
            return;
        }
        job->leads = true;
        table_put(&daemon->flights, TABLE_KEY(job->flight_key), job);
    }
    for (Sharing level = first_level(job); level < SHARING_NONE; level++)
        keys[count++] = local_key(job, key_at(job, level));
    job->lookup = store_get(daemon->store, keys, count, on_stored, job);
}

/* Takes the value over. A farm job's result is shared by the daemon that made it, and kept by the
 * one that sent it. */
static void store_value(const Job *job, const Digest *key, Buffer *value)
{
    Digest local = local_key(job, key);

    if (!job->is_remote)
        remote_put(remote_group_of(job), key, buffer_bytes(value));
    if (!job->answer)
        store_put(job->connection->daemon->store, &local, value);
    buffer_free(value);
}

/* Lays the path of decisions for the reads that no scan foresaw, and returns where it ends. */
static Digest store_decisions(const Job *job)
{
    Digest key = job->keys.at[SHARING_SAME_REQUEST];

    for (size_t i = job->scanned_count; i < job->file_count; i++) {
        cJSON *header = header_new("read");
        Buffer value = {};
        json_put_string(header, "path", job->files[i]->path);
        frame_encode(&value, header, NULL, 0);
        store_value(job, &key, &value);
        key = key_after(&key, job->files[i]);
    }
    return key;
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
    if (outcome_is_verdict(outcome)) {
        Buffer value = {};
        if (!was_foreseen)
            key = store_decisions(job);
        if (outcome_encode(&value, header_new("result"), outcome))
            store_value(job, &key, &value);
        if (!job->resumes && !job->answer)
            store_history(job, store);
    }
    hand_to_followers(job, outcome, level, was_foreseen ? &key : NULL);
}
