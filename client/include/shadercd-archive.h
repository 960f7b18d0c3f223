/* Reads the archives that `shaderc-cli build` writes. This header is the whole reader: it is C99
 * and C++, allocates nothing, and checks every offset against the size that it is given.
 *
 *     const char *defines[] = {"SHADOWS=1", "QUALITY=2"};
 *     size_t size;
 *     const void *code = scd_archive_find(archive, archive_size, defines, 2, &size);
 *
 * Every number in an archive is a little-endian 32-bit word, and offsets count from its start:
 *
 *     "SCDA", the version, the number of entries
 *     entries, by rising hash: hash, key offset, key size, code offset, code size
 *     keys: each define as NAME=VALUE and a NUL
 *     code: each distinct blob once, at a multiple of 16, with a NUL after it */
#ifndef SHADERCD_ARCHIVE_H
#define SHADERCD_ARCHIVE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define SCD_ARCHIVE_MAGIC "SCDA"

enum {
    SCD_ARCHIVE_VERSION = 1,
    SCD_ARCHIVE_HEADER_SIZE = 12,
    SCD_ARCHIVE_ENTRY_SIZE = 20,
    SCD_ARCHIVE_ALIGNMENT = 16
};

/* One permutation. The pointers lead into the archive. */
typedef struct scd_archive_entry {
    uint32_t hash;
    const char *key; /* its defines, each ended by a NUL */
    size_t key_size;
    const void *code;
    size_t code_size;
} scd_archive_entry;

static inline uint32_t scd_archive_word(const char *at)
{
    const unsigned char *byte = (const unsigned char *)at;

    return byte[0] | (uint32_t)byte[1] << 8 | (uint32_t)byte[2] << 16 | (uint32_t)byte[3] << 24;
}

/* An entry's hash is the sum of this over its defines, so their order does not matter. */
static inline uint32_t scd_archive_hash(const char *define)
{
    uint32_t hash = 2166136261u;

    for (; *define; define++)
        hash = (hash ^ (unsigned char)*define) * 16777619u;
    hash = (hash ^ hash >> 16) * 0x85EBCA6Bu;
    return hash ^ hash >> 13;
}

/* The number of permutations; 0 for anything but an archive of this version. */
static inline size_t scd_archive_count(const void *archive, size_t size)
{
    const char *start = (const char *)archive;

    if (size < SCD_ARCHIVE_HEADER_SIZE || memcmp(start, SCD_ARCHIVE_MAGIC, 4) != 0 ||
        scd_archive_word(start + 4) != SCD_ARCHIVE_VERSION)
        return 0;
    size_t count = scd_archive_word(start + 8);
    return count <= (size - SCD_ARCHIVE_HEADER_SIZE) / SCD_ARCHIVE_ENTRY_SIZE ? count : 0;
}

/* Fills in entry number `index`. Returns 0 past the end, and for a damaged entry. */
static inline int scd_archive_get(const void *archive, size_t size, size_t index,
                                  scd_archive_entry *entry)
{
    const char *start = (const char *)archive;

    if (index >= scd_archive_count(archive, size))
        return 0;
    const char *words = start + SCD_ARCHIVE_HEADER_SIZE + index * SCD_ARCHIVE_ENTRY_SIZE;
    size_t key = scd_archive_word(words + 4), key_size = scd_archive_word(words + 8);
    size_t code = scd_archive_word(words + 12), code_size = scd_archive_word(words + 16);
    if (key > size || key_size > size - key || code > size || code_size >= size - code ||
        start[code + code_size] || (key_size && start[key + key_size - 1]))
        return 0;
    entry->hash = scd_archive_word(words);
    entry->key = start + key;
    entry->key_size = key_size;
    entry->code = start + code;
    entry->code_size = code_size;
    return 1;
}

static inline int scd_archive_matches(const scd_archive_entry *entry, const char *const *defines,
                                      size_t count)
{
    size_t matched = 0;

    for (size_t at = 0; at < entry->key_size; at += strlen(entry->key + at) + 1, matched++) {
        size_t i = 0;
        while (i < count && strcmp(defines[i], entry->key + at) != 0)
            i++;
        if (i == count)
            return 0;
    }
    return matched == count;
}

/* Returns the code of the permutation that has exactly these defines of its matrix, each spelled
 * NAME=VALUE, in any order; or NULL. It is aligned as the archive is, up to 16 bytes. */
static inline const void *scd_archive_find(const void *archive, size_t size,
                                           const char *const *defines, size_t count,
                                           size_t *code_size)
{
    size_t low = 0, high = scd_archive_count(archive, size);
    scd_archive_entry entry;
    uint32_t hash = 0;

    for (size_t i = 0; i < count; i++)
        hash += scd_archive_hash(defines[i]);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (!scd_archive_get(archive, size, middle, &entry))
            return NULL;
        if (entry.hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    for (; scd_archive_get(archive, size, low, &entry) && entry.hash == hash; low++) {
        if (scd_archive_matches(&entry, defines, count)) {
            *code_size = entry.code_size;
            return entry.code;
        }
    }
    return NULL;
}

#endif
