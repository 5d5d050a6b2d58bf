// The open connections, each with a deadline. libmicrohttpd's own timeout counts only idleness, so
// a byte a second would hold a connection for ever.
#ifndef CONNECTIONS_H
#define CONNECTIONS_H

#include "server/api/call.h"

#include <microhttpd.h>
#include <stddef.h>

typedef struct connections connections;
typedef struct connection connection;

// `request_size` is how many bytes each connection keeps for its requests.
connections *connections_create(service *daemon, size_t request_size);

// All connections must have closed.
void connections_destroy(connections *all);

// libmicrohttpd's callback, whose context is the `connections`.
void connections_notify(void *context, struct MHD_Connection *mhd, void **state,
                        enum MHD_ConnectionNotificationCode event);

connection *connection_of(struct MHD_Connection *mhd);
void *connection_request_storage(connection *c);
int connection_socket(const connection *c);

ip_address connection_peer(const connection *c);

// The peer's account, which lasts as long as the connection. Returns null if the peer is a trusted
// proxy.
account *connection_account(const connection *c);

// Whether the connection came past `max_connections`, or past its client's share of those. It is
// kept just long enough to be refused with an error.
bool connection_is_surplus(const connection *c);

// Gives the client the configured timeout from now, plus the time that this many bytes take on a
// very slow link.
void connection_set_deadline(connection *c, size_t bytes);

// Call this while the client waits for the daemon.
void connection_clear_deadline(connection *c);

#endif
