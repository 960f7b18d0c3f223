/* Tells an IPv4 or IPv6 address from a host's name. */
#pragma once

#include <uv.h>

static inline bool is_ip_address(const char *text)
{
    struct in6_addr address;

    return !uv_inet_pton(AF_INET, text, &address) || !uv_inet_pton(AF_INET6, text, &address);
}
