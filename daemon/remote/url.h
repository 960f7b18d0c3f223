/* A server's URL: redis://[USER[:PASSWORD]@]HOST[:PORT][/DATABASE], or rediss:// for TLS.
 * A ServerUrl owns its strings. */
#pragma once

#include "support/bytes.h"

typedef struct {
    char *host;
    unsigned port, database;
    bool uses_tls;
    char *user, *password; /* either may be NULL */
    char *shown;           /* for people: it holds neither of those */
} ServerUrl;

/* Returns what is wrong, or NULL. That never quotes the text, since any part of a mistyped URL may
 * be the password. Free the URL either way. */
const char *url_parse(const char *text, ServerUrl *url);
void url_free(ServerUrl *url);
