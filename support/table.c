#include "support/table.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

struct TableEntry {
    TableEntry *next;
    void *value;
    uint64_t hash;
    size_t key_size;
    char key[];
};

/* Returns the link that points at the key's entry, or the one that ends its chain. */
static TableEntry **find_link(const Table *table, Bytes key, uint64_t hash)
{
    TableEntry **link = &table->buckets[hash & (table->bucket_count - 1)];

    while (*link &&
           ((*link)->hash != hash || !bytes_equal((Bytes){(*link)->key, (*link)->key_size}, key)))
        link = &(*link)->next;
    return link;
}

static void grow(Table *table)
{
    size_t count = table->bucket_count ? table->bucket_count * 2 : 16;
    TableEntry **buckets = memory_zeroed(count, sizeof *buckets);

    for (size_t i = 0; i < table->bucket_count; i++) {
        for (TableEntry *entry = table->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            entry->next = buckets[entry->hash & (count - 1)];
            buckets[entry->hash & (count - 1)] = entry;
        }
    }
    free(table->buckets);
    table->buckets = buckets;
    table->bucket_count = count;
}

static void *unlink_entry(Table *table, TableEntry **link)
{
    TableEntry *entry = *link;
    void *value = entry->value;

    *link = entry->next;
    free(entry);
    table->count--;
    return value;
}

void *table_get(const Table *table, Bytes key)
{
    if (!table->count)
        return NULL;
    TableEntry *entry = *find_link(table, key, XXH3_64bits(key.data, key.size));
    return entry ? entry->value : NULL;
}

void *table_put(Table *table, Bytes key, void *value)
{
    if (table->count >= table->bucket_count)
        grow(table);
    uint64_t hash = XXH3_64bits(key.data, key.size);
    TableEntry **link = find_link(table, key, hash);
    if (!*link) {
        *link = memory_resize(NULL, sizeof **link + key.size, 1);
        **link = (TableEntry){.hash = hash, .key_size = key.size};
        if (key.size)
            memcpy((*link)->key, key.data, key.size);
        table->count++;
    }
    void *previous = (*link)->value;
    (*link)->value = value;
    return previous;
}

Bytes table_intern(Table *table, Bytes key)
{
    table_put(table, key, table);
    return (Bytes){(*find_link(table, key, XXH3_64bits(key.data, key.size)))->key, key.size};
}

void *table_remove(Table *table, Bytes key)
{
    if (!table->count)
        return NULL;
    TableEntry **link = find_link(table, key, XXH3_64bits(key.data, key.size));
    return *link ? unlink_entry(table, link) : NULL;
}

void table_sweep(Table *table, bool (*drop)(void *value, void *context), void *context)
{
    for (size_t i = 0; i < table->bucket_count; i++) {
        for (TableEntry **link = &table->buckets[i]; *link;) {
            if (drop((*link)->value, context))
                unlink_entry(table, link);
            else
                link = &(*link)->next;
        }
    }
}

void table_free(Table *table, void (*free_value)(void *value))
{
    for (size_t i = 0; i < table->bucket_count; i++) {
        while (table->buckets[i]) {
            void *value = unlink_entry(table, &table->buckets[i]);
            if (free_value)
                free_value(value);
        }
    }
    free(table->buckets);
    *table = (Table){};
}
