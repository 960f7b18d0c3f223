/* OpenSSL is loaded on first use: linking it would slow the start of every daemon. */

#include "daemon/remote/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "daemon/ip_address.h"
#include "support/library.h"

#define OPENSSL_FUNCTIONS(X)                                                                       \
    X(BIO_ctrl_pending)                                                                            \
    X(BIO_new)                                                                                     \
    X(BIO_read)                                                                                    \
    X(BIO_s_mem)                                                                                   \
    X(BIO_write)                                                                                   \
    X(ERR_clear_error)                                                                             \
    X(ERR_peek_error)                                                                              \
    X(ERR_reason_error_string)                                                                     \
    X(SSL_CTX_ctrl)                                                                                \
    X(SSL_CTX_free)                                                                                \
    X(SSL_CTX_load_verify_file)                                                                    \
    X(SSL_CTX_new)                                                                                 \
    X(SSL_CTX_set_default_verify_paths)                                                            \
    X(SSL_CTX_set_verify)                                                                          \
    X(SSL_ctrl)                                                                                    \
    X(SSL_free)                                                                                    \
    X(SSL_get_error)                                                                               \
    X(SSL_get_verify_result)                                                                       \
    X(SSL_is_init_finished)                                                                        \
    X(SSL_new)                                                                                     \
    X(SSL_read)                                                                                    \
    X(SSL_set1_host)                                                                               \
    X(SSL_set_bio)                                                                                 \
    X(SSL_set_connect_state)                                                                       \
    X(SSL_write)                                                                                   \
    X(TLS_client_method)                                                                           \
    X(X509_verify_cert_error_string)

#define LIBRARY_NAME "libssl.so." OPENSSL_MSTR(OPENSSL_SHLIB_VERSION)

struct TlsTrust {
    SSL_CTX *context;
#define DECLARE(name) typeof(name) *(name);
    OPENSSL_FUNCTIONS(DECLARE)
};

struct Tls {
    const TlsTrust *api;
    SSL *session; /* NULL if it could not be set up */
    BIO *input, *output;
};

static bool load_library(TlsTrust *api, Buffer *error)
{
    void *library = library_open(LIBRARY_NAME);

#define LOAD(name) &&(api->name = library_symbol(library, #name))
    if (library OPENSSL_FUNCTIONS(LOAD))
        return true;
    buffer_printf(error, "TLS needs OpenSSL: %s", library_error());
    return false;
}

static bool set_up_context(TlsTrust *api, const char *ca_file, Buffer *error)
{
    SSL_CTX *context = api->context = api->SSL_CTX_new(api->TLS_client_method());

    if (!context) {
        buffer_append_string(error, "OpenSSL cannot start; check its configuration");
        return false;
    }
    api->SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    api->SSL_CTX_ctrl(context, SSL_CTRL_SET_MIN_PROTO_VERSION, TLS1_2_VERSION, NULL);
    if (ca_file ? api->SSL_CTX_load_verify_file(context, ca_file)
                : api->SSL_CTX_set_default_verify_paths(context))
        return true;
    buffer_printf(error, "cannot read PEM certificates from %s",
                  ca_file ? ca_file : "the system's store");
    return false;
}

TlsTrust *tls_trust_new(const char *ca_file, Buffer *error)
{
    TlsTrust *trust = memory_zeroed(1, sizeof *trust);

    if (load_library(trust, error) && set_up_context(trust, ca_file, error))
        return trust;
    tls_trust_free(trust);
    return NULL;
}

void tls_trust_free(TlsTrust *trust)
{
    if (trust && trust->context)
        trust->SSL_CTX_free(trust->context);
    free(trust);
}

Tls *tls_new(const TlsTrust *trust, const char *host)
{
    Tls *tls = memory_zeroed(1, sizeof *tls);
    SSL *session = trust->SSL_new(trust->context);

    tls->api = trust;
    if (!session)
        return tls;
    tls->input = trust->BIO_new(trust->BIO_s_mem());
    tls->output = trust->BIO_new(trust->BIO_s_mem());
    trust->SSL_set_bio(session, tls->input, tls->output);
    trust->SSL_set_connect_state(session);
    if (!is_ip_address(host))
        trust->SSL_ctrl(session, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
                        (void *)host);
    if (tls->input && tls->output && trust->SSL_set1_host(session, host))
        tls->session = session;
    else
        trust->SSL_free(session);
    return tls;
}

void tls_free(Tls *tls)
{
    if (tls)
        tls->api->SSL_free(tls->session);
    free(tls);
}

/* NULL where the call only waits for more bytes. */
static const char *failure_of(const Tls *tls, int outcome)
{
    const TlsTrust *api = tls->api;
    int kind = api->SSL_get_error(tls->session, outcome);
    long verdict = api->SSL_get_verify_result(tls->session);

    if (kind == SSL_ERROR_WANT_READ)
        return NULL;
    if (verdict != X509_V_OK)
        return api->X509_verify_cert_error_string(verdict);
    const char *reason = api->ERR_reason_error_string(api->ERR_peek_error());
    return reason ? reason : "the session ended";
}

/* Reading also drives the handshake. */
static const char *take_in(Tls *tls, TlsTraffic *traffic)
{
    enum {
        RECORD_BYTES = 16384
    };
    int count;

    tls->api->BIO_write(tls->input, traffic->cipher_in.data, (int)traffic->cipher_in.size);
    buffer_free(&traffic->cipher_in);
    while ((count = tls->api->SSL_read(
                tls->session, buffer_reserve(&traffic->plain_in, RECORD_BYTES), RECORD_BYTES)) > 0)
        buffer_commit(&traffic->plain_in, (size_t)count);
    return failure_of(tls, count);
}

static const char *give_out(Tls *tls, Buffer *plain)
{
    if (!plain->size || !tls->api->SSL_is_init_finished(tls->session))
        return NULL;
    int count = tls->api->SSL_write(tls->session, plain->data, (int)plain->size);
    if (count <= 0)
        return failure_of(tls, count);
    buffer_free(plain);
    return NULL;
}

const char *tls_exchange(Tls *tls, TlsTraffic *traffic)
{
    if (!tls->session)
        return "OpenSSL cannot start a session";
    tls->api->ERR_clear_error();
    const char *failure = take_in(tls, traffic);
    if (!failure)
        failure = give_out(tls, &traffic->plain_out);

    size_t size = tls->api->BIO_ctrl_pending(tls->output);
    if (size && tls->api->BIO_read(tls->output, buffer_reserve(&traffic->cipher_out, size),
                                   (int)size) == (int)size)
        buffer_commit(&traffic->cipher_out, size);
    return failure;
}
