// The open connections, each with a deadline. libmicrohttpd's own timeout counts only idleness, so
// a byte a second would hold a connection for ever.
#ifndef CONNECTIONS_H
#define CONNECTIONS_H

#include "server/api/call.h"

#include <microhttpd.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct connections connections;
typedef struct connection connection;

// `room` is how many bytes each connection keeps for its requests.
connections *connections_create(service *daemon, size_t room);

// All connections must have closed.
void connections_destroy(connections *all);

// libmicrohttpd's callback, whose context is the `connections`.
void connections_notify(void *context, struct MHD_Connection *link, void **state,
                        enum MHD_ConnectionNotificationCode event);

connection *connection_of(struct MHD_Connection *link);
void *connection_room(connection *c);
int connection_socket(const connection *c);

ip_address connection_peer(const connection *c);

// The peer's account, which lasts as long as the connection. NULL if the peer is a trusted proxy.
account *connection_account(const connection *c);

// It came past `max_connections`, or past its client's share of those, and is
// kept just long enough to be told so.
bool connection_is_surplus(const connection *c);

// From now, the client has its patience, and time for this many bytes on a very slow line.
void connection_expect(connection *c, size_t bytes);

// The client waits for us, so it has no deadline.
void connection_excuse(connection *c);

#endif
