// A request's headers, and what they mean.
#ifndef HEADERS_H
#define HEADERS_H

#include "server/config/config.h"

#include <microhttpd.h>

typedef enum {
    HEADER_HOST,
    HEADER_ORIGIN,
    HEADER_AUTHORIZATION,
    HEADER_CONTENT_LENGTH,
    HEADER_ACCEPT_ENCODING,
    HEADER_IF_MATCH,
    HEADER_IF_NONE_MATCH,
    HEADER_FORWARDED_FOR,
    HEADERS,
} header;

// The headers that the daemon reads. One that is absent is null, and one that came on several
// lines is a single list with commas.
typedef struct {
    const char *values[HEADERS];
    char *joined[HEADERS]; // the joined lists, which headers_release frees
} request_headers;

// `out` must be zeroed.
void headers_read(struct MHD_Connection *mhd, request_headers *out);
void headers_release(request_headers *headers);

// Call this before a request's headers arrive. libmicrohttpd would copy its cookies, and so halve
// the room for headers.
void headers_ignore_cookies(struct MHD_Connection *mhd);

// Each of the rest accepts null for a header that is absent.

bool accepts_gzip(const char *accept_encoding);

// The Host header if it is only a name or address and a port, and otherwise null.
const char *plain_host(const char *host);

// Guards against DNS rebinding. It is false for a name that a stranger's web page could have
// pointed at this daemon.
bool allows_host(const config *settings, const char *host);

// The value for Access-Control-Allow-Origin, or null to send none.
const char *allowed_origin(const config *settings, const char *origin);

// The client behind `peer`: the last address in the chain that is not a trusted proxy's.
ip_address forwarded_client(const config *settings, ip_address peer, const char *forwarded_for);

#endif
