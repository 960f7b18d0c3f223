#include "client/cli/build/packing.h"

#include <shadercd-archive.h>

#include "protocol/format.h"
#include "support/table.h"

enum {
    WORDS_PER_LINE = 8,
    BYTES_PER_LINE = 16
};

static void pack_plain(const Contents *contents, Buffer *file)
{
    buffer_append_bytes(file, contents->members[0].code);
}

/* SPIR-V is written as words, since Vulkan wants it aligned. Other code gets a NUL after it, so
 * that text is a string. */
static void pack_header(const Contents *contents, Buffer *file)
{
    Bytes code = contents->members[0].code;
    bool as_words = format_from_magic(code) == FORMAT_SPIRV && code.size % 4 == 0;
    uint32_t word;

    buffer_printf(file,
                  "/* Written by shaderc-cli build. */\n#pragma once\n\n"
                  "#include <stddef.h>\n#include <stdint.h>\n\n"
                  "static const size_t %s_size = %zu;\nstatic const %s %s[] = {",
                  contents->symbol, code.size, as_words ? "uint32_t" : "uint8_t", contents->symbol);
    for (size_t i = 0; as_words && bytes_read_u32(code, 4 * i, &word); i++)
        buffer_printf(file, "%s0x%08x,", i % WORDS_PER_LINE ? " " : "\n    ", word);
    for (size_t i = 0; !as_words && i <= code.size; i++)
        buffer_printf(file, "%s0x%02x,", i % BYTES_PER_LINE ? " " : "\n    ",
                      i < code.size ? (unsigned char)code.data[i] : 0);
    buffer_append_string(file, "\n};\n");
}

typedef struct {
    uint32_t hash, key, key_size, code, code_size;
} ArchiveEntry;

static int compare_entries(const void *left, const void *right)
{
    const ArchiveEntry *first = left, *second = right;

    if (first->hash != second->hash)
        return first->hash < second->hash ? -1 : 1;
    return (first->key > second->key) - (first->key < second->key);
}

static void pack_archive(const Contents *contents, Buffer *file)
{
    static const char padding[SCD_ARCHIVE_ALIGNMENT];
    size_t start = SCD_ARCHIVE_HEADER_SIZE + contents->count * SCD_ARCHIVE_ENTRY_SIZE;
    ArchiveEntry *entries = memory_zeroed(contents->count, sizeof *entries);
    Table stored = {};

    /* The entries are filled in last, so that the code is copied only once. */
    buffer_append_string(file, SCD_ARCHIVE_MAGIC);
    buffer_append_u32(file, SCD_ARCHIVE_VERSION);
    buffer_append_u32(file, (uint32_t)contents->count);
    memset(buffer_reserve(file, start - file->size), 0, start - file->size);
    buffer_commit(file, start - file->size);

    for (size_t i = 0; i < contents->count; i++) {
        const StringList *defines = &contents->members[i].defines;
        entries[i].key = (uint32_t)file->size;
        for (size_t j = 0; j < defines->count; j++) {
            entries[i].hash += scd_archive_hash(defines->items[j]);
            buffer_append(file, defines->items[j], strlen(defines->items[j]) + 1);
        }
        entries[i].key_size = (uint32_t)file->size - entries[i].key;
    }
    for (size_t i = 0; i < contents->count; i++) {
        Bytes code = contents->members[i].code;
        const ArchiveEntry *twin = table_put(&stored, TABLE_KEY(code.data), &entries[i]);
        entries[i].code_size = (uint32_t)code.size;
        if (twin) {
            entries[i].code = twin->code;
            continue;
        }
        buffer_append(file, padding, -file->size % SCD_ARCHIVE_ALIGNMENT);
        entries[i].code = (uint32_t)file->size;
        buffer_append_bytes(file, code);
        buffer_append(file, padding, 1);
    }
    table_free(&stored, NULL);

    qsort(entries, contents->count, sizeof *entries, compare_entries);
    Buffer index = {};
    for (const ArchiveEntry *entry = entries; entry < entries + contents->count; entry++) {
        const uint32_t words[] = {entry->hash, entry->key, entry->key_size, entry->code,
                                  entry->code_size};
        for (size_t i = 0; i < COUNT_OF(words); i++)
            buffer_append_u32(&index, words[i]);
    }
    memcpy(file->data + SCD_ARCHIVE_HEADER_SIZE, buffer_bytes(&index).data, index.size);
    buffer_free(&index);
    free(entries);
}

const Packing packing_plain = {.pack = pack_plain};
const Packing packing_header = {.pack = pack_header};
const Packing packing_archive = {.bundles = true, .pack = pack_archive};
