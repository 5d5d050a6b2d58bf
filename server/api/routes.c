// The table of routes.
#include "server/api/parameters.h"
#include "server/api/producers.h"

#define TILE "{face}/{level}/{x}/{y}"
#define CHUNK TILE "/{shell}"
#define OBJ "model/obj"
#define GLB "model/gltf-binary"
#define BINARY "application/octet-stream"
#define JSON "application/json"
#define GEOJSON "application/geo+json"
#define PNG "image/png"
#define PTILE "application/vnd.planetd.ptile"
#define TEXT "text/plain; charset=utf-8"

enum {
    DEEP = ROUTE_MESH_LEVELS,
    TILESET = ROUTE_GZIP | ROUTE_URGENT | DEEP,
    EXPORT = ROUTE_EXPORT,
    QUERY = ROUTE_UNCACHED | ROUTE_GZIP,
};

const route routes[] = {
#define ROUTE(...) {__VA_ARGS__},
#include "server/api/route_rows.h"
    {"batch", "batch", "application/vnd.planetd.frames", NULL, ROUTE_POST | ROUTE_BATCH | QUERY},
    {0},
};

const char *route_methods(const route *one) {
    bool gets = false, posts = false;
    for (const route *row = routes; row->pattern; row++)
        if (strcmp(row->pattern, one->pattern) == 0)
            *(row->flags & ROUTE_POST ? &posts : &gets) = true;
    return gets && posts ? "GET, HEAD, POST, OPTIONS"
           : gets        ? "GET, HEAD, OPTIONS"
                         : "POST, OPTIONS";
}

const route *route_named(const char *name) {
    for (const route *row = routes; row->pattern; row++)
        if (row->name && strcmp(row->name, name) == 0)
            return row;
    return NULL;
}
