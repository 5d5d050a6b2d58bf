// The HTTP server: libmicrohttpd's threads, their limits, and a clean stop.
#ifndef SERVER_H
#define SERVER_H

#include "server/api/call.h"
#include "server/http/listener.h"

typedef struct server server;

// Takes over the socket.
server *server_start(service *daemon, const listener *socket, problem *why);

// Refuses new requests, gives those in flight a few seconds to finish, then closes everything.
// False if a job or the access log is too slow to wait for. The process must then end without its
// clean-up.
bool server_stop(server *s);

#endif
