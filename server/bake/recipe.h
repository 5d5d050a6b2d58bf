// What to bake: one kind of tile, over an area and a range of levels.
#ifndef RECIPE_H
#define RECIPE_H

#include "server/bake/area.h"
#include "server/bake/oven.h"

typedef struct {
    bake_area area;
    int first_level, last_level;
    const route *kind;     // of a tile or a chunk, or the root tileset
    char query[MAX_QUERY]; // "", or starting with "?"
} recipe;

bool recipe_is_tileset(const recipe *what);

typedef struct {
    double tiles, bytes;
} estimate;

// From a sample of the finest tiles, compressed unless they go to a folder.
bool recipe_estimate(const recipe *what, const oven_options *with, estimate *out, problem *why);

// Adds all its tiles. False if the oven has failed.
bool recipe_bake_tiles(const recipe *what, const oven_options *with, oven *o);

// Adds all that a client of the tileset could ask for, from the root down to the last level. In a
// folder, the tilesets are pruned to match, and `../tileset.json` leads to them.
bool recipe_bake_tileset(const recipe *what, const oven_options *with, oven *o, problem *why);

#endif
