#include "daemon/remote/group_key.h"

#include <ctype.h>
#include <sodium/randombytes.h>
#include <sodium/utils.h>

#define SECRET_PREFIX "shadercd-secret-"
#define PUBLIC_PREFIX "shadercd-public-"

enum {
    KEY_BYTES = crypto_sign_SEEDBYTES
};
static_assert(KEY_BYTES == crypto_sign_PUBLICKEYBYTES &&
              sizeof SECRET_PREFIX == sizeof PUBLIC_PREFIX);

bool group_key_parse(Bytes text, GroupKey *key)
{
    unsigned char seed[KEY_BYTES];
    size_t size = 0;

    while (text.size && isspace((unsigned char)text.data[0]))
        text = bytes_skip(text, 1);
    *key = (GroupKey){.can_sign = bytes_start_with(text, SECRET_PREFIX)};
    if (!key->can_sign && !bytes_start_with(text, PUBLIC_PREFIX))
        return false;
    text = bytes_skip(text, sizeof SECRET_PREFIX - 1);
    if (sodium_hex2bin(key->can_sign ? seed : key->public_key, KEY_BYTES, text.data, text.size,
                       " \t\r\n", &size, NULL) ||
        size != KEY_BYTES)
        return false;
    if (key->can_sign)
        crypto_sign_seed_keypair(key->public_key, key->secret_key, seed);
    return true;
}

static void append_line(Buffer *text, const char *prefix, const unsigned char *bytes)
{
    char hex[2 * KEY_BYTES + 1];

    buffer_printf(text, "%s%s\n", prefix, sodium_bin2hex(hex, sizeof hex, bytes, KEY_BYTES));
}

void group_key_generate(Buffer *secret_text, Buffer *public_text)
{
    unsigned char seed[KEY_BYTES];
    GroupKey key;

    randombytes_buf(seed, sizeof seed);
    crypto_sign_seed_keypair(key.public_key, key.secret_key, seed);
    append_line(secret_text, SECRET_PREFIX, seed);
    append_line(public_text, PUBLIC_PREFIX, key.public_key);
}
