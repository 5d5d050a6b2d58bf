// IP addresses and ranges of them. IPv4 is held as mapped into IPv6.
#ifndef IP_H
#define IP_H

#include <netinet/in.h>
#include <stddef.h>

typedef struct in6_addr ip_address;

typedef struct {
    ip_address first;
    int prefix_bits; // counted in the IPv6 form, so an IPv4 /8 has 104
} ip_range;

typedef struct {
    char text[INET6_ADDRSTRLEN];
} ip_text;

// `host` is an address alone. One of IPv6 may be in brackets.
bool ip_parse(const char *host, size_t length, ip_address *out);

// An address, or a range such as "10.0.0.0/8".
bool ip_parse_range(const char *text, ip_range *out);

ip_address ip_of_socket(const struct sockaddr *peer);
ip_text ip_to_text(ip_address address);

bool ip_in_range(ip_address address, ip_range range);
bool ip_is_loopback(ip_address address);

// Reduces an address to what identifies one subscriber: a whole IPv4 address, or the /64 network of
// an IPv6 one.
ip_address ip_subscriber(ip_address address);

#endif
