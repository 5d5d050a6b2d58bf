// One call of the API: a resource that someone wants from this service, and how to get its bytes.
// HTTP and the commands both make such calls.
#ifndef CALL_H
#define CALL_H

#include "server/api/route_table.h"
#include "server/api/shared_state.h"

enum { MAX_KEY = 640, MAX_BODY = 16 << 20 };

typedef struct {
    resource resource; // first, so that the daemon's own producers can find their call
    service *service;
    served_planet *served; // null outside a planet's URLs
    bool versioned;        // whether the URL names a version, so that the answer never changes
    char key[MAX_KEY]; // the same for every spelling of the URL, and never reused for other bytes

    const char *host; // as the client named this server, or null; for immediate routes only
    buffer body;      // of a POST; call_request takes it over
    account *client;  // who asks, or null for the program itself
} api_call;

static inline api_call *api_call_of(resource *r) {
    return (api_call *)r;
}

// `target` is a path and query as a client sent them. Release `out` whatever the result.
// On STATUS_WRONG_METHOD, its route is one that the path does have.
bool call_parse(service *daemon, const char *method, const char *target, api_call *out,
                problem *why);

// Like call_parse, for a GET of a path under this very planet, whatever has been reloaded since.
bool call_parse_under(service *daemon, served_planet *served, const char *path, size_t length,
                      api_call *out, problem *why);

// Returns the rest of a path from its planet's id on, or null if it names no planet.
const char *url_planet(const char *path);

void call_release(api_call *call);

static inline bool call_has_flag(const api_call *call, int flags) {
    return call->resource.route->flags & flags;
}

static inline budget call_budget(const api_call *call) {
    return call_has_flag(call, ROUTE_EXPORT) ? BUDGET_EXPORTS : BUDGET_TILES;
}

static inline form call_form(const api_call *call, bool accepts_gzip) {
    return accepts_gzip && call_has_flag(call, ROUTE_GZIP) ? FORM_GZIP : FORM_PLAIN;
}

// Returns the bytes if they need no job. Otherwise it returns null, and `why->status` is STATUS_OK
// if call_request can get them.
blob *call_find(api_call *call, form wanted, problem *why);

// Asks the store for the bytes, which go to the waiter. The caller still releases `call`.
void call_request(api_call *call, store_waiter *waiter);

// Blocks until it has the bytes. Returns null, with the cause, on failure.
blob *call_await(api_call *call, form wanted, problem *why);

#endif
