// What a URL names, and how to get its bytes. HTTP and the commands are both callers of this.
#ifndef RESOURCE_H
#define RESOURCE_H

#include "server/config/config.h"
#include "server/store/store.h"

#define PLANETS_PATH "/v1/planets"

enum { MAX_KEY = 384, STATUS_CLASSES = 6 };

// All that a running planetd is.
typedef struct {
    const config *settings;
    store *store;
    atomic_bool stopping;
    atomic_size_t responses[STATUS_CLASSES]; // by the status's first digit
} service;

// The values of every query parameter. A route reads those that it declares.
typedef struct {
    double min, max;
    int skirts;
} parameters;

typedef struct route route;

typedef struct {
    service *service;
    const route *route;
    planet *world; // NULL outside a planet's URLs
    bool versioned;
    pd_tile tile;
    parameters query;
    char key[MAX_KEY]; // the same for every spelling of the URL, and never reused for other bytes
} resource;

typedef produce_result producer(resource *r, arena *scratch, buffer *out, problem *why);

enum {
    ROUTE_GZIP = 1,        // worth compressing
    ROUTE_IMMEDIATE = 2,   // cheap enough for a network thread, with no scratch; never cached
    ROUTE_MESH_LEVELS = 4, // goes two levels past max_level
};

struct route {
    const char *pattern; // with a leading slash at the root; without one under a planet
    const char *name;    // in the manifest's `urls`, or NULL
    const char *media_type;
    producer *produce;
    int flags;
    const setting *parameters; // or NULL
};

// Ended by a NULL pattern.
extern const route routes[];

// `target` is a path and query as a client sent them. The resource borrows its planet.
bool resource_parse(service *daemon, const char *target, resource *out, problem *why);

// The canonical query string, with its "?", or nothing when all values are the defaults.
void parameters_write(const setting *known, const parameters *values, buffer *out);

static inline form resource_form(const resource *r, bool accepts_gzip) {
    return accepts_gzip && r->route->flags & ROUTE_GZIP ? FORM_GZIP : FORM_PLAIN;
}

// The bytes, if they are to be had at once. Otherwise `why->status` is STATUS_OK when
// resource_request can get them.
blob *resource_find(resource *r, form wanted, problem *why);

void resource_request(const resource *r, store_waiter *waiter);

// The body of an error: RFC 9457 JSON.
void problem_write(const problem *why, buffer *out);

#endif
