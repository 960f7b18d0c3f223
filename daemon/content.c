#include "daemon/content.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    MOST_UNUSED_BYTES = 8 << 20
};

struct Content {
    Contents *contents; /* NULL for one that is not in the table */
    XXH128_hash_t hash;
    size_t references;
    Link unused;
    bool has_digest;
    Digest digest;
    Outline *outline;
    size_t size;
    char bytes[];
};

static size_t footprint(const Content *content)
{
    return 2 * sizeof *content + content->size +
           (content->outline ? outline_memory(content->outline) : 0);
}

static void take_off_unused(Content *content)
{
    if (content->unused.list)
        content->contents->unused_bytes -= footprint(content);
    list_remove(&content->unused);
}

static void content_free(Content *content)
{
    if (content->contents) {
        take_off_unused(content);
        table_remove(&content->contents->by_hash, TABLE_KEY(content->hash));
    }
    if (content->outline)
        outline_free(content->outline);
    free(content);
}

Content *content_intern(Contents *contents, const char *group, Bytes bytes)
{
    XXH128_hash_t hash =
        XXH3_128bits_withSeed(bytes.data, bytes.size, XXH3_64bits(group, strlen(group)));
    Content *known = table_get(&contents->by_hash, TABLE_KEY(hash));

    if (known && bytes_equal(content_bytes(known), bytes)) {
        take_off_unused(known);
        known->references++;
        return known;
    }
    Content *content = memory_resize(NULL, sizeof *content + bytes.size + 1, 1);
    *content = (Content){.hash = hash, .references = 1, .size = bytes.size};
    if (bytes.size)
        memcpy(content->bytes, bytes.data, bytes.size);
    content->bytes[bytes.size] = '\0';
    if (!known) {
        content->contents = contents;
        table_put(&contents->by_hash, TABLE_KEY(hash), content);
    }
    return content;
}

Content *content_retain(Content *content)
{
    content->references++;
    return content;
}

void content_release(Content *content)
{
    Contents *contents = content->contents;

    if (--content->references)
        return;
    if (!contents || footprint(content) > MOST_UNUSED_BYTES / 2) {
        content_free(content);
        return;
    }
    list_append(&contents->unused, &content->unused, content);
    contents->unused_bytes += footprint(content);
    while (contents->unused_bytes > MOST_UNUSED_BYTES)
        content_free(list_first(&contents->unused));
}

Bytes content_bytes(const Content *content)
{
    return (Bytes){content->bytes, content->size};
}

const Digest *content_digest(Content *content)
{
    if (!content->has_digest)
        content->digest = digest_of(content_bytes(content));
    content->has_digest = true;
    return &content->digest;
}

const Outline *content_outline(Content *content)
{
    if (!content->outline)
        content->outline = outline_new(content_bytes(content));
    return content->outline;
}

void contents_flush(Contents *contents)
{
    while (contents->unused.count)
        content_free(list_first(&contents->unused));
    if (!contents->by_hash.count)
        table_free(&contents->by_hash, NULL);
}
