/* The hash behind every cache key: BLAKE2b, 256 bits. Each field is hashed with its length, so two
 * different runs of fields never give the same stream. */
#pragma once

#include <sodium/crypto_generichash.h>

#include "support/string_list.h"

typedef struct {
    unsigned char bytes[32];
} Digest;

typedef struct {
    crypto_generichash_state state;
} Hasher;

void hasher_start(Hasher *hasher);
void hasher_add(Hasher *hasher, Bytes field);
void hasher_add_number(Hasher *hasher, uint64_t number);
void hasher_add_digest(Hasher *hasher, const Digest *digest);
/* NULL differs from "". */
void hasher_add_string(Hasher *hasher, const char *text);
void hasher_add_strings(Hasher *hasher, const StringList *list);
Digest hasher_finish(Hasher *hasher);

Digest digest_of(Bytes bytes);
bool digest_equal(const Digest *left, const Digest *right);
