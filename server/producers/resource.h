// A resource is a parsed URL. Its route says which producer makes its bytes.
#ifndef RESOURCE_H
#define RESOURCE_H

#include "server/base/attempt.h"
#include "server/producers/parameters.h"

typedef struct route route;

typedef struct {
    const route *route;
    const planet_definition *definition; // null outside a planet's URLs
    pd_tile tile;                        // for a web map's tile, `level` is the zoom
    int shell;                           // of a chunk
    parameters query;

    // Only producers may read the fields below, so parsing a URL needs no prepared planet.
    const planet *world;
    const char *body; // of a POST
    size_t body_size;
    struct cJSON *parsed_body;             // deleted after each slice, however that ends
    void *progress;                        // a producer's state between slices, or null
    void (*free_progress)(void *progress); // run when the job ends; null means deallocate()
} resource;

// A long job yields to other jobs after about this long.
constexpr double SLICE_SECONDS = 0.01;

// Appends to `out`. A long job does one slice of its work, returns PRODUCE_MORE, and is called
// again later.
typedef produce_result producer(resource *r, arena *scratch, buffer *out, problem *why);

// Refuses a resource before any job is queued.
typedef bool checker(const resource *r, problem *why);

// What the placeholders of a pattern stand for, in order.
typedef enum {
    ADDRESS_NONE,
    ADDRESS_TILE,    // face, level, x and y
    ADDRESS_CHUNK,   // those, and a shell
    ADDRESS_WEB_MAP, // z, x and y
} address_kind;

enum {
    ROUTE_GZIP = 1 << 0,        // worth compressing
    ROUTE_UNCACHED = 1 << 1,    // rarely requested twice, so not stored
    ROUTE_URGENT = 1 << 2,      // goes ahead of all tiles
    ROUTE_MESH_LEVELS = 1 << 3, // goes two levels past max_level
    ROUTE_POST = 1 << 4,
    ROUTE_EXPORT = 1 << 5, // may be long and large, and so has a thread of its own

    // Only the daemon's own routes have these.
    ROUTE_IMMEDIATE = 1 << 6, // cheap enough for a network thread, with no scratch; never cached
    ROUTE_BATCH = 1 << 7,     // has no producer: see batch.h
    ROUTE_OPEN = 1 << 8,      // needs no key
};

struct route {
    const char *pattern; // with a leading slash at the root; without one under a planet
    producer *produce;
    const char *media_type;
    const char *name; // in the manifest's `urls`, or null
    address_kind address;
    int flags;
    const setting *parameters; // or null
    checker *check;            // or null
};

// The rows of route_rows.h, ended by a null pattern.
extern const route planet_routes[];

static inline int route_deepest(const route *one, const terrain_definition *ground) {
    return ground->max_level + (one->flags & ROUTE_MESH_LEVELS ? PD_MESH_EXTRA_LEVELS : 0);
}

#endif
