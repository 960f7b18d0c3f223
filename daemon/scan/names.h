/* A set of names, numbered in the order of adding. Unlike Table it borrows spellings and takes
 * hashes made earlier, since a scan looks up thousands of names in microseconds. Starts as {}. */
#pragma once

#include "support/bytes.h"

#define NAME_NONE UINT32_MAX

typedef struct {
    const char *data;
    uint32_t size;
    uint32_t hash;
} Name;

typedef struct {
    Name *names;
    uint32_t count;
    uint32_t *slots; /* a name's number plus one */
    uint32_t slot_count;
    /* Names were made to collide, and answers since then may be wrong: discard the work. */
    bool flooded;
} NameSet;

Name name_of(Bytes spelling);

static inline Bytes name_bytes(Name name)
{
    return (Bytes){name.data, name.size};
}

uint32_t name_set_add(NameSet *set, Name name);
/* NAME_NONE when it is not there. */
uint32_t name_set_find(NameSet *set, Name name);
void name_set_free(NameSet *set);
