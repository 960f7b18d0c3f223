#include "daemon/cache/history.h"

#include <string.h>

/* A record is a run of short fingerprints: these three, then a path's and an answer's per file. */
enum {
    COMPILER,
    OPTIONS,
    DEFINES,
    SETTING_COUNT
};
enum {
    PRINT_SIZE = 8
};

static Digest defines_digest(const Request *request)
{
    Hasher hasher;

    hasher_start(&hasher);
    hasher_add_strings(&hasher, &request->defines);
    hasher_add_strings(&hasher, &request->include_dirs);
    return hasher_finish(&hasher);
}

void history_keys(const KeyFacts *facts, Digest keys[HISTORY_KEY_COUNT])
{
    Digest options = options_digest(facts->request), defines = defines_digest(facts->request);
    Hasher hasher;

    hasher_start(&hasher);
    hasher_add_string(&hasher, NULL);
    hasher_add_string(&hasher, facts->group);
    hasher_add_string(&hasher, facts->request->path);

    Hasher by_path = hasher;
    keys[1] = hasher_finish(&by_path);
    hasher_add_digest(&hasher, &options);
    hasher_add_digest(&hasher, &defines);
    keys[0] = hasher_finish(&hasher);
}

static void append_print(Buffer *record, Digest digest)
{
    buffer_append(record, digest.bytes, PRINT_SIZE);
}

void history_encode(const KeyFacts *facts, Buffer *record)
{
    append_print(record, digest_of(bytes_of_string(facts->compiler)));
    append_print(record, options_digest(facts->request));
    append_print(record, defines_digest(facts->request));
    for (size_t i = 0; i < facts->file_count; i++) {
        const File *file = facts->files[i];
        append_print(record, digest_of(bytes_of_string(file->path)));
        append_print(record, file->content ? *content_digest(file->content) : (Digest){});
    }
}

static bool same_print(Bytes left, size_t left_index, Bytes right, size_t right_index)
{
    return memcmp(left.data + left_index * PRINT_SIZE, right.data + right_index * PRINT_SIZE,
                  PRINT_SIZE) == 0;
}

static void add_reason(Buffer *reasons, const char *subject, const char *change)
{
    buffer_printf(reasons, "%s%s %s", reasons->size ? ", " : "", subject, change);
}

static void compare_files(const KeyFacts *facts, Bytes now, Bytes before, Buffer *reasons)
{
    static const char no_answer[PRINT_SIZE];
    const Bytes missing = {no_answer, PRINT_SIZE};

    for (size_t i = 0, at = SETTING_COUNT; i < facts->file_count; i++, at += 2) {
        for (size_t old = SETTING_COUNT; (old + 2) * PRINT_SIZE <= before.size; old += 2) {
            if (!same_print(now, at, before, old) || same_print(now, at + 1, before, old + 1))
                continue;
            add_reason(reasons, facts->files[i]->path,
                       !facts->files[i]->content                 ? "is gone"
                       : same_print(before, old + 1, missing, 0) ? "is new"
                                                                 : "changed");
        }
    }
}

char *history_explain(const KeyFacts *facts, Bytes record)
{
    static const char *const subjects[SETTING_COUNT] = {
        [COMPILER] = "the compiler",
        [OPTIONS] = "the options",
        [DEFINES] = "the defines or include directories",
    };
    Buffer now = {}, reasons = {};

    if (record.size < SETTING_COUNT * PRINT_SIZE)
        return string_copy("this source has not been compiled before");
    history_encode(facts, &now);
    for (size_t i = 0; i < SETTING_COUNT; i++)
        if (!same_print(buffer_bytes(&now), i, record, i))
            add_reason(&reasons, subjects[i], "changed");
    compare_files(facts, buffer_bytes(&now), record, &reasons);
    if (!reasons.size)
        buffer_append_string(&reasons,
                             "no result is stored for these files: the last was evicted, was not "
                             "one that can be kept, or read other includes");
    buffer_free(&now);
    return buffer_take_string(&reasons);
}
