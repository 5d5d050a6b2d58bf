// What to bake: one kind of tile, over an area and a range of levels.
#ifndef SELECTION_H
#define SELECTION_H

#include "server/bake/area.h"
#include "server/bake/bake_queue.h"
#include "server/producers/query_string.h"

typedef struct {
    bake_area area;
    int first_level, last_level;
    bool with_siblings;    // of each tile in the area, as clients need to replace a parent
    const route *kind;     // of a tile or a chunk, or the root tileset
    char query[MAX_QUERY]; // "", or starting with "?"
} bake_selection;

bool selection_is_tileset(const bake_selection *what);

// How many tiles of a level it covers, exactly if they are few.
double selection_count(const bake_selection *what, int level);

// Visits the one path of a tile, or that of each chunk over it, until a visit returns false.
typedef bool path_visitor(const char *path, void *context);
bool selection_each_path(const bake_selection *what, const planet *world, pd_tile tile,
                         arena *scratch, path_visitor *visit, void *context);

// Adds all its tiles. False if the queue has failed.
bool selection_bake_tiles(const bake_selection *what, const bake_queue_options *with,
                          bake_queue *o);

// Adds all that a client of the tileset could ask for, from the root down to the last level. In a
// folder, the tilesets are pruned to match, and the `tileset.json` at its top leads to them.
bool selection_bake_tileset(const bake_selection *what, const bake_queue_options *with,
                            bake_queue *o, problem *why);

#endif
