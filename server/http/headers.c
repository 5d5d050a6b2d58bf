// Collects a request's headers, and interprets Accept-Encoding, Host, Origin and X-Forwarded-For.
#include "server/http/headers.h"

#include "server/base/alloc.h"

#include <string.h>

static const char *const header_names[HEADERS] = {
    [HEADER_HOST] = "Host",
    [HEADER_ORIGIN] = "Origin",
    [HEADER_AUTHORIZATION] = "Authorization",
    [HEADER_CONTENT_LENGTH] = "Content-Length",
    [HEADER_ACCEPT_ENCODING] = "Accept-Encoding",
    [HEADER_IF_MATCH] = "If-Match",
    [HEADER_IF_NONE_MATCH] = "If-None-Match",
    [HEADER_FORWARDED_FOR] = "X-Forwarded-For",
};

static void add_line(request_headers *headers, header which, const char *value) {
    if (headers->values[which]) {
        buffer list = {};
        buffer_format(&list, "%s, %s", headers->values[which], value);
        deallocate(headers->joined[which]);
        value = headers->joined[which] = (char *)list.bytes;
    }
    headers->values[which] = value;
}

// Setting the bit of ' ' makes a letter lower case, so most names are ruled out by their first
// letter.
static enum MHD_Result read_line(void *headers, enum MHD_ValueKind kind, const char *name,
                                 const char *value) {
    for (header k = 0; k < HEADERS; k++)
        if ((*name | ' ') == (*header_names[k] | ' ') && strcasecmp(name, header_names[k]) == 0)
            add_line(headers, k, value);
    return MHD_YES;
}

void headers_read(struct MHD_Connection *mhd, request_headers *out) {
    MHD_get_connection_values(mhd, MHD_HEADER_KIND, read_line, out);
}

void headers_release(request_headers *headers) {
    for (header k = 0; k < HEADERS; k++)
        if (headers->joined[k])
            deallocate(headers->joined[k]);
}

// libmicrohttpd parses only the first Cookie header, so an empty one hides the client's.
void headers_ignore_cookies(struct MHD_Connection *mhd) {
    MHD_set_connection_value(mhd, MHD_HEADER_KIND, MHD_HTTP_HEADER_COOKIE, "");
}

static bool is_token(const char *text, size_t length, const char *token) {
    return length == strlen(token) && strncasecmp(text, token, length) == 0;
}

// A named coding counts for more than "*", wherever each stands.
bool accepts_gzip(const char *accept_encoding) {
    if (!accept_encoding)
        return false;
    bool by_wildcard = false;
    for (const char *item = accept_encoding; *item; item += strcspn(item, ",")) {
        item += strspn(item, ", \t");
        size_t length = strcspn(item, ",; \t");
        const char *weight = item + length + strspn(item + length, "; \t");
        bool wanted = strncasecmp(weight, "q=", 2) != 0 || strtod(weight + 2, nullptr) > 0;
        if (is_token(item, length, "gzip") || is_token(item, length, "x-gzip"))
            return wanted;
        if (is_token(item, length, "*"))
            by_wildcard = wanted;
    }
    return by_wildcard;
}

const char *plain_host(const char *host) {
    const char *allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-:[]";
    return host && *host && !host[strspn(host, allowed)] ? host : nullptr;
}

// The length of a name or an address, without any port or path after it.
static size_t host_length(const char *host) {
    const char *bracket = *host == '[' ? strchr(host, ']') : nullptr;
    return bracket ? (size_t)(bracket + 1 - host) : strcspn(host, ":/");
}

static bool is_loopback_host(const char *host, size_t length) {
    ip_address address;
    return is_token(host, length, "localhost") ||
           (ip_parse(host, length, &address) && ip_is_loopback(address));
}

static bool ends_with(const char *text, size_t length, const char *ending) {
    return length >= strlen(ending) &&
           is_token(text + length - strlen(ending), strlen(ending), ending);
}

// Nobody can register an address, a name of one word or a name under "localhost". A top-level
// domain never starts with a digit.
static bool is_public_name(const char *host, size_t length) {
    const char *dot = memrchr(host, '.', length);
    return dot && *host != '[' && !(dot[1] >= '0' && dot[1] <= '9') &&
           !ends_with(host, length, ".localhost");
}

static bool names_host(const char *authority, const char *host, size_t length) {
    return host_length(authority) == length && strncasecmp(authority, host, length) == 0;
}

bool allows_host(const config *settings, const char *host) {
    size_t length = host ? host_length(host) : 0;
    length -= length > 0 && host[length - 1] == '.';
    if (!host || !is_public_name(host, length))
        return true;
    const char *listen = settings->listen.host, *public = strstr(settings->public_url, "://");
    if (!settings->hosts && !is_loopback_host(listen, strlen(listen)))
        return true;
    if (settings->hosts)
        for (char **listed = settings->hosts; *listed; listed++)
            if (names_host(*listed, host, length))
                return true;
    return public && names_host(public + strlen("://"), host, length);
}

// Returns "" if the scheme is neither http nor https.
static const char *after_http_scheme(const char *origin) {
    if (strncmp(origin, "http://", strlen("http://")) == 0)
        return origin + strlen("http://");
    return strncmp(origin, "https://", strlen("https://")) == 0 ? origin + strlen("https://") : "";
}

static bool is_loopback_origin(const char *origin) {
    const char *host = after_http_scheme(origin);
    const char *port = host + host_length(host);
    if (*port && (*port != ':' || port[1 + strspn(port + 1, "0123456789")]))
        return false;
    return is_loopback_host(host, host_length(host));
}

const char *allowed_origin(const config *settings, const char *origin) {
    if (settings->cors == CORS_ANY)
        return "*";
    if (!origin)
        return nullptr;
    if (settings->cors == CORS_LOOPBACK)
        return is_loopback_origin(origin) ? origin : nullptr;
    for (char **listed = settings->origins; *listed; listed++)
        if (strcasecmp(*listed, origin) == 0)
            return origin;
    return nullptr;
}

// Some proxies write a port after the address.
static bool parse_hop(const char *hop, ip_address *out) {
    hop += strspn(hop, " \t");
    return ip_parse(hop, strcspn(hop, ", \t"), out) || ip_parse(hop, host_length(hop), out);
}

// Each proxy appends its own peer, so only the end of the chain can be believed.
ip_address forwarded_client(const config *settings, ip_address peer, const char *forwarded_for) {
    const char *end = forwarded_for ? strchr(forwarded_for, '\0') : nullptr;
    while (end && config_trusts(settings, peer)) {
        const char *comma = memrchr(forwarded_for, ',', (size_t)(end - forwarded_for));
        ip_address hop;
        if (!parse_hop(comma ? comma + 1 : forwarded_for, &hop))
            break;
        peer = hop;
        end = comma;
    }
    return peer;
}
