// Who a request is from, and whether they may come in.
#ifndef GATE_H
#define GATE_H

#include "server/http/reply.h"

#include <netinet/in.h>

// True if the daemon has no keys, or the request has one of them.
bool gate_admits(client from, const char *target, problem *why);

typedef struct {
    char text[INET6_ADDRSTRLEN];
} address;

// With a `public_url` the daemon is behind a proxy, and takes its word.
address gate_address(client from);

#endif
