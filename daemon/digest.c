#include "daemon/digest.h"

#include <string.h>

void hasher_start(Hasher *hasher)
{
    crypto_generichash_init(&hasher->state, NULL, 0, sizeof(Digest));
}

void hasher_add_number(Hasher *hasher, uint64_t number)
{
    number = htole64(number);
    crypto_generichash_update(&hasher->state, (const unsigned char *)&number, sizeof number);
}

void hasher_add(Hasher *hasher, Bytes field)
{
    hasher_add_number(hasher, field.size);
    crypto_generichash_update(&hasher->state, (const unsigned char *)field.data, field.size);
}

void hasher_add_digest(Hasher *hasher, const Digest *digest)
{
    crypto_generichash_update(&hasher->state, digest->bytes, sizeof digest->bytes);
}

void hasher_add_string(Hasher *hasher, const char *text)
{
    if (text)
        hasher_add(hasher, bytes_of_string(text));
    else
        hasher_add_number(hasher, UINT64_MAX);
}

void hasher_add_strings(Hasher *hasher, const StringList *list)
{
    hasher_add_number(hasher, list->count);
    for (size_t i = 0; i < list->count; i++)
        hasher_add_string(hasher, list->items[i]);
}

Digest hasher_finish(Hasher *hasher)
{
    Digest digest;

    crypto_generichash_final(&hasher->state, digest.bytes, sizeof digest.bytes);
    return digest;
}

Digest digest_of(Bytes bytes)
{
    Hasher hasher;

    hasher_start(&hasher);
    hasher_add(&hasher, bytes);
    return hasher_finish(&hasher);
}

bool digest_equal(const Digest *left, const Digest *right)
{
    return memcmp(left->bytes, right->bytes, sizeof left->bytes) == 0;
}
