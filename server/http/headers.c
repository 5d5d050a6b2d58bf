#include "server/http/headers.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_token(const char *text, size_t length, const char *token) {
    return length == strlen(token) && strncasecmp(text, token, length) == 0;
}

// A named coding counts for more than "*", wherever each stands.
bool accepts_gzip(const char *accept_encoding) {
    bool by_wildcard = false;
    for (const char *item = accept_encoding; item && *item; item += strcspn(item, ",")) {
        item += strspn(item, ", \t");
        size_t length = strcspn(item, ",; \t");
        const char *weight = item + length + strspn(item + length, "; \t");
        bool wanted = strncasecmp(weight, "q=", 2) != 0 || strtod(weight + 2, NULL) > 0;
        if (is_token(item, length, "gzip") || is_token(item, length, "x-gzip"))
            return wanted;
        if (is_token(item, length, "*"))
            by_wildcard = wanted;
    }
    return by_wildcard;
}

const char *plain_host(const char *host) {
    const char *allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-:[]";
    return host && *host && !host[strspn(host, allowed)] ? host : NULL;
}

static bool is_loopback_origin(const char *origin) {
    const char *host = strncmp(origin, "http://", 7) == 0    ? origin + 7
                       : strncmp(origin, "https://", 8) == 0 ? origin + 8
                                                             : "";
    size_t length =
        *host == '[' ? strcspn(host, "]") + (strchr(host, ']') != NULL) : strcspn(host, ":");
    const char *port = host + length;
    if (*port && (*port != ':' || port[1 + strspn(port + 1, "0123456789")]))
        return false;

    char name[INET_ADDRSTRLEN + 1];
    snprintf(name, sizeof name, "%.*s", (int)length, host);
    struct in_addr address;
    return is_token(host, length, "localhost") || is_token(host, length, "[::1]") ||
           (inet_pton(AF_INET, name, &address) == 1 &&
            ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}

const char *allowed_origin(const config *settings, const char *origin) {
    if (settings->cors == CORS_ANY)
        return "*";
    if (!origin)
        return NULL;
    if (settings->cors == CORS_LOOPBACK)
        return is_loopback_origin(origin) ? origin : NULL;
    for (char **listed = settings->origins; *listed; listed++)
        if (strcasecmp(*listed, origin) == 0)
            return origin;
    return NULL;
}
