// Parses, prints and compares IP addresses.
#include "server/base/ip.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

// IPV4_START is the byte at which an IPv4 address starts within its mapped form.
enum { IPV6_BITS = 128, IPV4_BITS = 32, NETWORK_BITS = 64, IPV4_START = 12 };

static ip_address from_ipv4(struct in_addr address) {
    ip_address mapped = {.s6_addr = {[IPV4_START - 2] = 0xff, 0xff}};
    memcpy(mapped.s6_addr + IPV4_START, &address, sizeof address);
    return mapped;
}

bool ip_parse(const char *host, size_t length, ip_address *out) {
    size_t brackets = length >= 2 && host[0] == '[' && host[length - 1] == ']';
    char text[INET6_ADDRSTRLEN] = "";
    if (length - 2 * brackets >= sizeof text)
        return false;
    memcpy(text, host + brackets, length - 2 * brackets);
    struct in_addr ipv4;
    if (inet_pton(AF_INET, text, &ipv4) != 1)
        return inet_pton(AF_INET6, text, out) == 1;
    *out = from_ipv4(ipv4);
    return true;
}

bool ip_parse_range(const char *text, ip_range *out) {
    const char *slash = strchrnul(text, '/');
    out->prefix_bits = IPV6_BITS;
    if (!ip_parse(text, (size_t)(slash - text), &out->first))
        return false;
    if (!*slash)
        return true;
    char *end;
    unsigned long bits = strtoul(slash + 1, &end, 10),
                  most = strchr(text, ':') ? IPV6_BITS : IPV4_BITS;
    out->prefix_bits = (int)(IPV6_BITS - most + bits);
    return end > slash + 1 && !*end && bits <= most;
}

ip_address ip_of_socket(const struct sockaddr *peer) {
    return peer->sa_family == AF_INET ? from_ipv4(((const struct sockaddr_in *)peer)->sin_addr)
                                      : ((const struct sockaddr_in6 *)peer)->sin6_addr;
}

ip_text ip_to_text(ip_address address) {
    ip_text out;
    if (IN6_IS_ADDR_V4MAPPED(&address))
        inet_ntop(AF_INET, address.s6_addr + IPV4_START, out.text, sizeof out.text);
    else
        inet_ntop(AF_INET6, &address, out.text, sizeof out.text);
    return out;
}

static ip_address keep_prefix(ip_address address, int bits) {
    for (int k = bits / 8; k < IPV6_BITS / 8; k++)
        address.s6_addr[k] &= k == bits / 8 ? (uint8_t)(0xff00 >> bits % 8) : 0;
    return address;
}

bool ip_in_range(ip_address address, ip_range range) {
    ip_address one = keep_prefix(address, range.prefix_bits),
               other = keep_prefix(range.first, range.prefix_bits);
    return IN6_ARE_ADDR_EQUAL(&one, &other);
}

bool ip_is_loopback(ip_address address) {
    return IN6_IS_ADDR_V4MAPPED(&address) ? address.s6_addr[IPV4_START] == IN_LOOPBACKNET
                                          : IN6_IS_ADDR_LOOPBACK(&address);
}

ip_address ip_subscriber(ip_address address) {
    return IN6_IS_ADDR_V4MAPPED(&address) ? address : keep_prefix(address, NETWORK_BITS);
}
