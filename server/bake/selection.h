// What to bake: one kind of tile, over an area and a range of levels.
#ifndef SELECTION_H
#define SELECTION_H

#include "server/bake/lat_lon_box.h"
#include "server/bake/tile_queue.h"
#include "server/producers/query_string.h"

typedef struct {
    lat_lon_box area;
    int first_level, last_level;
    const route *kind;     // the route of a tile, of a chunk or of the planet's tileset
    char query[MAX_QUERY]; // "", or starting with "?"

    // Whether it also covers the siblings of each tile in the area. A client of a tileset needs all
    // four children before it can replace their parent.
    bool with_siblings;
} bake_selection;

bool selection_is_tileset(const bake_selection *what);

// How many tiles of a level it covers, exactly if they are few.
double selection_count(const bake_selection *what, int level);

// Visits the path of a tile, or that of each chunk over it. Stops and returns false if a visit
// does.
typedef bool path_visitor(const char *path, void *context);
bool selection_each_path(const bake_selection *what, const planet *world, pd_tile tile,
                         arena *scratch, path_visitor *visit, void *context);

// Queues all its tiles. Returns false if the queue has failed or been stopped.
bool selection_bake_tiles(const bake_selection *what, const bake_context *bake, tile_queue *queue);

#endif
