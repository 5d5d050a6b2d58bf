// Responses and their headers. Each function queues one on a connection.
#ifndef REPLY_H
#define REPLY_H

#include "server/api/batch.h"
#include "server/http/headers.h"

// One request and its response.
typedef struct {
    service *service;
    struct MHD_Connection *connection;
    request_headers headers;
    unsigned *status; // receives the response's status
} exchange;

// False if the request has an If-Match header that cannot hold.
bool precondition_holds(const exchange *e, problem *why);

// True if the client's copy is current. `body` is null if it is not at hand.
bool client_is_current(const exchange *e, const api_call *call, const blob *body);

// 200, or 304 if the client is current. The caller keeps `body` until the request is complete.
enum MHD_Result reply_body(const exchange *e, const api_call *call, form given, blob *body);

// 304 for bytes that are not at hand. It closes the connection: libmicrohttpd 0.9.75 keeps one
// open only by stating a length, and that must be the true one.
enum MHD_Result reply_not_modified(const exchange *e, const api_call *call);

// The batch must stay open until the request is complete.
enum MHD_Result reply_batch(const exchange *e, const api_call *call, batch *frames);

// If the problem is the method, the call's route tells which methods are allowed.
enum MHD_Result reply_problem(const exchange *e, const api_call *call, const problem *why);
enum MHD_Result reply_options(const exchange *e);

#endif
