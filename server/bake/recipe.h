// What to bake: one kind of tile, over an area and a range of levels.
#ifndef RECIPE_H
#define RECIPE_H

#include "server/bake/area.h"
#include "server/bake/oven.h"

typedef struct {
    bake_area area;
    int first_level, last_level;
    bool with_siblings;    // of each tile in the area, as clients need to replace a parent
    const route *kind;     // of a tile or a chunk, or the root tileset
    char query[MAX_QUERY]; // "", or starting with "?"
} recipe;

bool recipe_is_tileset(const recipe *what);

// How many tiles of a level it covers, exactly if they are few.
double recipe_count(const recipe *what, int level);

// Visits the one path of a tile, or that of each chunk over it, until a visit returns false.
typedef bool path_visitor(const char *path, void *context);
bool recipe_each_path(const recipe *what, const terrain *ground, pd_tile tile, arena *scratch,
                      path_visitor *visit, void *context);

// Adds all its tiles. False if the oven has failed.
bool recipe_bake_tiles(const recipe *what, const oven_options *with, oven *o);

// Adds all that a client of the tileset could ask for, from the root down to the last level. In a
// folder, the tilesets are pruned to match, and the `tileset.json` at its top leads to them.
bool recipe_bake_tileset(const recipe *what, const oven_options *with, oven *o, problem *why);

#endif
