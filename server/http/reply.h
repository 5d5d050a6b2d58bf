// Responses and their headers. Each function queues one on a connection.
#ifndef REPLY_H
#define REPLY_H

#include "server/api/batch.h"

#include <microhttpd.h>

typedef struct {
    service *service;
    struct MHD_Connection *connection;
    unsigned *status; // where the reply's goes
} client;

const char *client_header(client to, const char *name);

// True if the client's copy is current. `body` is NULL if it is not at hand.
bool client_is_current(client to, const resource *r, const blob *body);

// 200, or 304 if the client is current. The caller keeps `body` until the request is complete.
enum MHD_Result reply_body(client to, const resource *r, form given, blob *body);

// 304 for bytes that are not at hand. It closes the connection: libmicrohttpd 0.9.75 keeps one
// open only by stating a length, and that must be the true one.
enum MHD_Result reply_not_modified(client to, const resource *r);

// The batch must stay open until the request is complete.
enum MHD_Result reply_batch(client to, const resource *r, batch *frames);

// `r` names the methods that are allowed, if the problem is the method.
enum MHD_Result reply_problem(client to, const resource *r, const problem *why);
enum MHD_Result reply_options(client to);

#endif
