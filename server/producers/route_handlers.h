// The functions and constants that route_rows.h names.
#ifndef ROUTE_HANDLERS_H
#define ROUTE_HANDLERS_H

#include "server/producers/resource.h"

#define TILE_PATH "{face}/{level}/{x}/{y}"
#define CHUNK_PATH TILE_PATH "/{shell}"

#define MEDIA_BINARY "application/octet-stream"
#define MEDIA_GEOJSON "application/geo+json"
#define MEDIA_GLB "model/gltf-binary"
#define MEDIA_JSON "application/json"
#define MEDIA_OBJ "model/obj"
#define MEDIA_PNG "image/png"
#define MEDIA_PTILE "application/vnd.planetd.ptile"
#define MEDIA_TEXT "text/plain; charset=utf-8"

enum { TILESET_FLAGS = ROUTE_GZIP | ROUTE_URGENT | ROUTE_MESH_LEVELS };

// Define ROUTE as one of these before including a file of rows: to make a table of the routes, or
// to declare their producers.
#define ROUTE_ROW(path, function, ...) {.pattern = path, .produce = function, __VA_ARGS__},
#define ROUTE_DECLARATION(path, function, ...) producer function;

#define ROUTE ROUTE_DECLARATION
#include "server/producers/route_rows.h"
#undef ROUTE

checker check_theme, check_voxels, check_globe, check_cells, check_patch, check_patch_mesh;

#endif
