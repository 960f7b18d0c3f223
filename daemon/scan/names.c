#include "daemon/scan/names.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    FIRST_SLOT_COUNT = 64,
    MOST_PROBES = 128,
};

Name name_of(Bytes spelling)
{
    uint64_t hash = XXH3_64bits(spelling.data, spelling.size);

    return (Name){spelling.data, (uint32_t)spelling.size, (uint32_t)hash};
}

/* Returns the slot that holds the name, or the empty one where it belongs. */
static uint32_t *find_slot(NameSet *set, Name name)
{
    for (uint32_t probe = 0;; probe++) {
        uint32_t *slot = &set->slots[(name.hash + probe) & (set->slot_count - 1)];
        if (!*slot)
            return slot;
        const Name *held = &set->names[*slot - 1];
        if (held->hash == name.hash && held->size == name.size &&
            memcmp(held->data, name.data, name.size) == 0)
            return slot;
        if (probe == MOST_PROBES) {
            set->flooded = true;
            return slot;
        }
    }
}

static void grow(NameSet *set)
{
    set->slot_count = set->slot_count ? set->slot_count * 4 : FIRST_SLOT_COUNT;
    set->names = memory_resize(set->names, set->slot_count / 2, sizeof *set->names);
    free(set->slots);
    set->slots = memory_zeroed(set->slot_count, sizeof *set->slots);
    for (uint32_t i = 0; i < set->count; i++)
        *find_slot(set, set->names[i]) = i + 1;
}

uint32_t name_set_add(NameSet *set, Name name)
{
    if (set->count == set->slot_count / 2)
        grow(set);
    uint32_t *slot = find_slot(set, name);
    if (!*slot) {
        set->names[set->count++] = name;
        *slot = set->count;
    }
    return *slot - 1;
}

uint32_t name_set_find(NameSet *set, Name name)
{
    return set->count ? *find_slot(set, name) - 1 : NAME_NONE;
}

void name_set_free(NameSet *set)
{
    free(set->names);
    free(set->slots);
    *set = (NameSet){};
}
