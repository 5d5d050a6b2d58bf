// IP addresses and ranges of them. IPv4 is held as mapped into IPv6.
#ifndef IP_H
#define IP_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct in6_addr ip_address;

typedef struct {
    ip_address first;
    int prefix_bits; // of all 128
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

// What one subscriber has: an IPv4 address, or the first address of an IPv6 network of 64 bits.
ip_address ip_subscriber(ip_address address);

#endif
