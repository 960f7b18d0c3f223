/* A group's Ed25519 key, and the line of text that holds it. Those who write results have the
 * secret key; those who only read have the public one, with which they can sign nothing. */
#pragma once

#include <sodium/crypto_sign.h>

#include "support/bytes.h"

typedef struct {
    unsigned char public_key[crypto_sign_PUBLICKEYBYTES];
    unsigned char secret_key[crypto_sign_SECRETKEYBYTES];
    bool can_sign;
} GroupKey;

/* Takes either kind, with any white space around it. */
bool group_key_parse(Bytes text, GroupKey *key);

/* Appends a line to each. */
void group_key_generate(Buffer *secret_text, Buffer *public_text);
