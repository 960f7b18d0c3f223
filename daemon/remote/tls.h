/* The client's side of TLS, as a filter over bytes; it does no network I/O. The server's chain and
 * name are always verified. */
#pragma once

#include "support/bytes.h"

typedef struct TlsTrust TlsTrust;
typedef struct Tls Tls;

/* Trusts the authorities in a PEM file, or the system's for NULL. On failure, returns NULL and
 * appends the cause to `error`. */
TlsTrust *tls_trust_new(const char *ca_file, Buffer *error);
/* Accepts NULL. */
void tls_trust_free(TlsTrust *trust);

/* It borrows `trust`. */
Tls *tls_new(const TlsTrust *trust, const char *host);
/* Accepts NULL. */
void tls_free(Tls *tls);

/* What has yet to pass through. tls_exchange takes from the first two and adds to the others. */
typedef struct {
    Buffer plain_out, cipher_in;
    Buffer cipher_out, plain_in;
} TlsTraffic;

/* Goes as far as it can, with the handshake first. Returns static text on a failure, or NULL. */
const char *tls_exchange(Tls *tls, TlsTraffic *traffic);
