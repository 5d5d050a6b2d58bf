// What a URL names, and how to get its bytes. HTTP and the commands are both callers of this.
#ifndef RESOURCE_H
#define RESOURCE_H

#include "server/api/tallies.h"
#include "server/config/catalog.h"
#include "server/mesh/bases.h"
#include "server/store/store.h"
#include "server/terrain/diagram.h"

#define PLANETS_PATH "/v1/planets"

enum { MAX_KEY = 640, MAX_QUERY = 340, MAX_BODY = 16 << 20 };

// All that a running planetd is.
typedef struct {
    const config *settings;
    catalog *planets;
    store *store;
    atomic_bool stopping;
    tallies counts;
} service;

// Takes the planets out of the config, which must outlive the service.
bool service_open(service *out, config *settings, store_options options, problem *why);
void service_close(service *daemon);

// A new reference to the account of the client at this address.
account *service_account(service *daemon, ip_address address);

typedef enum { COLORS_TEXTURE, COLORS_VERTEX, COLORS_NONE } mesh_colors;

typedef enum { SHADING_SMOOTH, SHADING_FLAT } mesh_shading;
typedef enum { MAP_EQUIRECT, MAP_ICO, MAP_CUBE } map_projection;

// The values of every query parameter. A route reads those that it declares.
typedef struct {
    double min, max;
    int skirts, water, compression;
    mesh_colors colors;
    color_theme show;
    int level;
    double lat, lon, alt, heading, pitch, fov, aspect, pixels, error;
    base_kind base;
    centers centers;
    mesh_shading shading;
    map_projection projection;
    int detail, width, samples;
    double jitter, radius, exaggeration, size;
} parameters;

typedef struct route route;

typedef struct {
    service *service;
    const route *route;
    planet *world; // NULL outside a planet's URLs
    bool versioned;
    pd_tile tile; // for a web map's tile, `level` is the zoom
    int shell;    // of a chunk
    parameters query;
    char key[MAX_KEY]; // the same for every spelling of the URL, and never reused for other bytes

    const char *host; // as the client named this server, or NULL; for immediate routes only
    buffer body;      // of a POST; resource_request takes it over
    account *client;  // who asks, or NULL for the program itself
    void *progress;   // a producer's own between slices; freed with the job
    void (*free_progress)(void *progress); // or NULL for deallocate()
} resource;

typedef produce_result producer(resource *r, arena *scratch, buffer *out, problem *why);

enum {
    ROUTE_GZIP = 1,         // worth compressing
    ROUTE_IMMEDIATE = 2,    // cheap enough for a network thread, with no scratch; never cached
    ROUTE_UNCACHED = 4,     // rarely asked twice
    ROUTE_URGENT = 8,       // goes ahead of all tiles
    ROUTE_MESH_LEVELS = 16, // goes two levels past max_level
    ROUTE_POST = 32,
    ROUTE_BATCH = 64,   // has no producer: see batch.h
    ROUTE_EXPORT = 128, // may be long and large, and so has a thread of its own
    ROUTE_OPEN = 256,   // needs no key
};

struct route {
    const char *pattern; // with a leading slash at the root; without one under a planet
    const char *name;    // in the manifest's `urls`, or NULL
    const char *media_type;
    producer *produce;
    int flags;
    const setting *parameters;                      // or NULL
    bool (*check)(const resource *r, problem *why); // refuses before any job is queued; or NULL
};

// Ended by a NULL pattern.
extern const route routes[];

// `target` is a path and query as a client sent them. Release `out` whatever the result.
// On STATUS_WRONG_METHOD, `out->route` is one that the path does have.
bool resource_parse(service *daemon, const char *method, const char *target, resource *out,
                    problem *why);

// The rest of a path from its planet's id on. NULL if it has none.
const char *url_planet(const char *path);

// Like resource_parse, for a GET of a path under this very planet, whatever has been reloaded
// since.
bool resource_parse_under(service *daemon, const planet *world, const char *path, size_t length,
                          resource *out, problem *why);

void resource_release(resource *r);

// By its name in the manifest, or NULL.
const route *route_named(const char *name);

// The methods that a route's path takes, as for the Allow header.
const char *route_methods(const route *one);

static inline int route_deepest(const route *one, const terrain *ground) {
    return one->flags & ROUTE_MESH_LEVELS ? terrain_finest_mesh(ground) : ground->max_level;
}

static inline budget route_budget(const route *one) {
    return one->flags & ROUTE_EXPORT ? BUDGET_EXPORTS : BUDGET_TILES;
}

static inline form resource_form(const resource *r, bool accepts_gzip) {
    return accepts_gzip && r->route->flags & ROUTE_GZIP ? FORM_GZIP : FORM_PLAIN;
}

// The bytes, if they are to be had at once. Otherwise `why->status` is STATUS_OK when
// resource_request can get them.
blob *resource_find(resource *r, form wanted, problem *why);

void resource_request(resource *r, store_waiter *waiter);

// Waits for the bytes, however they come.
blob *resource_await(resource *r, form wanted, problem *why);

// The body of an error: RFC 9457 JSON.
void problem_write(const problem *why, buffer *out);

#endif
