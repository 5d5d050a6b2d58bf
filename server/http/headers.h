// What request headers mean. Each function accepts NULL for a header that is absent.
#ifndef HEADERS_H
#define HEADERS_H

#include "server/config/config.h"

bool accepts_gzip(const char *accept_encoding);

// The Host header if it is only a name or address and a port, and otherwise NULL.
const char *plain_host(const char *host);

// The value for Access-Control-Allow-Origin, or NULL to send none.
const char *allowed_origin(const config *settings, const char *origin);

#endif
