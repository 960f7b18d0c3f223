#include "daemon/remote/envelope.h"

#include <zstd.h>

#include "daemon/digest.h"

enum {
    COMPRESSION_LEVEL = 1
};

static Digest signed_digest(const char *name, Bytes compressed)
{
    Hasher hasher;

    hasher_start(&hasher);
    hasher_add_string(&hasher, "shadercd envelope 1");
    hasher_add_string(&hasher, name);
    hasher_add(&hasher, compressed);
    return hasher_finish(&hasher);
}

bool envelope_seal(const GroupKey *key, const char *name, Bytes contents, Buffer *sealed)
{
    if (contents.size > ENVELOPE_MOST_BYTES)
        return false;
    size_t room = ZSTD_compressBound(contents.size);
    char *signature = buffer_reserve(sealed, crypto_sign_BYTES + room);
    char *compressed = signature + crypto_sign_BYTES;
    size_t size = ZSTD_compress(compressed, room, contents.data, contents.size, COMPRESSION_LEVEL);
    if (ZSTD_isError(size))
        return false;

    Digest digest = signed_digest(name, (Bytes){compressed, size});
    crypto_sign_detached((unsigned char *)signature, NULL, digest.bytes, sizeof digest.bytes,
                         key->secret_key);
    buffer_commit(sealed, crypto_sign_BYTES + size);
    return true;
}

bool envelope_open(const GroupKey *key, const char *name, Bytes sealed, Buffer *contents)
{
    if (sealed.size < crypto_sign_BYTES)
        return false;
    Bytes compressed = bytes_skip(sealed, crypto_sign_BYTES);
    Digest digest = signed_digest(name, compressed);
    if (crypto_sign_verify_detached((const unsigned char *)sealed.data, digest.bytes,
                                    sizeof digest.bytes, key->public_key))
        return false;

    /* zstd's values for "unknown" and "error" are above the limit too. */
    unsigned long long size = ZSTD_getFrameContentSize(compressed.data, compressed.size);
    if (size > ENVELOPE_MOST_BYTES || ZSTD_decompress(buffer_reserve(contents, size), size,
                                                      compressed.data, compressed.size) != size)
        return false;
    buffer_commit(contents, size);
    return true;
}
