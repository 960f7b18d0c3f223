#include "daemon/remote/url.h"

#include <ctype.h>
#include <sodium/utils.h>
#include <string.h>

enum {
    USUAL_PORT = 6379,
    LARGEST_NUMBER = 65535
};

/* NULL for an empty part. A '%' that starts no escape stands for itself. */
static char *unescape(const char *start, const char *end)
{
    Buffer text = {};

    for (const char *at = start; at < end; at++) {
        unsigned char byte = 0;
        if (*at == '%' && end - at > 2 && !sodium_hex2bin(&byte, 1, at + 1, 2, NULL, NULL, NULL) &&
            byte)
            at += 2;
        else
            byte = (unsigned char)*at;
        buffer_append(&text, &byte, 1);
    }
    return text.data;
}

/* The last '@' ends them, so a password may hold any character as it is. */
static const char *take_credentials(const char *text, ServerUrl *url)
{
    const char *end = strrchr(text, '@');

    if (!end)
        return text;
    const char *colon = memchr(text, ':', (size_t)(end - text));
    url->user = unescape(text, colon ? colon : end);
    url->password = colon ? unescape(colon + 1, end) : NULL;
    return end + 1;
}

/* Returns NULL where there is no host. */
static const char *take_host(const char *text, ServerUrl *url)
{
    bool is_bracketed = *text == '[';
    const char *start = text + is_bracketed, *end = start;

    while (isalnum((unsigned char)*end) || (*end && strchr(is_bracketed ? ":.%" : "-._", *end)))
        end++;
    if (end == start || (is_bracketed && *end != ']'))
        return NULL;
    url->host = bytes_to_string((Bytes){start, (size_t)(end - start)});
    return end + is_bracketed;
}

/* The number follows one character of punctuation. */
static bool take_number(const char **text, unsigned *number)
{
    const char *start = ++*text;

    for (*number = 0; isdigit((unsigned char)**text) && *number <= LARGEST_NUMBER; ++*text)
        *number = *number * 10 + (unsigned)(**text - '0');
    return *text != start && *number <= LARGEST_NUMBER;
}

const char *url_parse(const char *text, ServerUrl *url)
{
    text += strspn(text, " \t");
    *url = (ServerUrl){.port = USUAL_PORT, .uses_tls = string_starts_with(text, "rediss://")};
    const char *scheme = url->uses_tls ? "rediss://" : "redis://";
    if (!string_starts_with(text, scheme))
        return "it must start with redis://, or with rediss:// for TLS";

    const char *host = take_credentials(text + strlen(scheme), url), *rest = take_host(host, url);
    if (!rest)
        return "it names no host";
    int host_size = (int)(rest - host);
    if (*rest == ':' && (!take_number(&rest, &url->port) || !url->port))
        return "its port is not a number from 1 to 65535";
    if (*rest == '/' && !take_number(&rest, &url->database) &&
        (url->database || isgraph((unsigned char)*rest)))
        return "its path is not the number of a database";
    if (rest[strspn(rest, " \t\r\n")])
        return "only a port and the number of a database may follow its host";
    url->shown = string_format("%s%.*s:%u", scheme, host_size, host, url->port);
    return NULL;
}

void url_free(ServerUrl *url)
{
    free(url->host);
    free(url->user);
    free(url->password);
    free(url->shown);
    *url = (ServerUrl){};
}
