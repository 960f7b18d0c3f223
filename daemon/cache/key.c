#include "daemon/cache/key.h"

#include "support/file.h"

static void add_answer(Hasher *hasher, const File *file)
{
    hasher_add_string(hasher, file->path);
    hasher_add_number(hasher, file->state);
    if (file->content)
        hasher_add_digest(hasher, content_digest(file->content));
}

static Digest digest_so_far(const Hasher *hasher)
{
    Hasher copy = *hasher;

    return hasher_finish(&copy);
}

Digest options_digest(const Request *request)
{
    Hasher hasher;

    hasher_start(&hasher);
    hasher_add_number(&hasher, request->from);
    hasher_add_number(&hasher, request->to);
    hasher_add_string(&hasher, request->toolchain);
    hasher_add_strings(&hasher, &request->outputs);
    for (size_t i = 0; i < request->option_count; i++) {
        hasher_add_string(&hasher, request->options[i].name);
        hasher_add_string(&hasher, request->options[i].value);
    }
    return hasher_finish(&hasher);
}

/* Each key covers all that the wider ones cover, and more. */
Keys keys_of(const KeyFacts *facts)
{
    const Request *request = facts->request;
    Digest options = options_digest(request);
    Keys keys = {.widest = SHARING_SAME_REQUEST};
    Hasher hasher;

    hasher_start(&hasher);
    hasher_add_string(&hasher, facts->compiler);
    hasher_add_digest(&hasher, &options);
    hasher_add_number(&hasher, facts->resumes);
    /* The extension can decide the stage. */
    hasher_add_string(&hasher, path_extension(request->path));
    hasher_add_number(&hasher, facts->file_count);
    for (size_t i = 0; i < facts->file_count; i++)
        hasher_add_number(&hasher, facts->files[i]->state);
    hasher_add_number(&hasher, facts->is_self_contained ? 2 : facts->scan != NULL);
    if (facts->is_self_contained) {
        hasher_add_digest(&hasher, content_digest(facts->files[0]->content));
        keys.widest = SHARING_SAME_TEXT;
    } else if (facts->scan) {
        hasher_add_digest(&hasher, &facts->scan->text);
        keys.widest = facts->scan->needs_places ? SHARING_SAME_FILES : SHARING_SAME_TEXT;
    }
    keys.at[SHARING_SAME_TEXT] = digest_so_far(&hasher);

    if (facts->scan)
        hasher_add_digest(&hasher, &facts->scan->places);
    for (size_t i = 0; i < facts->file_count; i++)
        add_answer(&hasher, facts->files[i]);
    hasher_add_strings(&hasher, &request->include_dirs);
    keys.at[SHARING_SAME_FILES] = digest_so_far(&hasher);

    hasher_add_strings(&hasher, &request->defines);
    keys.at[SHARING_SAME_REQUEST] = hasher_finish(&hasher);
    return keys;
}

Digest key_in_group(const char *group, const Digest *key)
{
    Hasher hasher;

    hasher_start(&hasher);
    hasher_add_string(&hasher, group);
    hasher_add_digest(&hasher, key);
    return hasher_finish(&hasher);
}

Digest key_after(const Digest *key, const File *answer)
{
    Hasher hasher;

    hasher_start(&hasher);
    hasher_add_digest(&hasher, key);
    add_answer(&hasher, answer);
    return hasher_finish(&hasher);
}
