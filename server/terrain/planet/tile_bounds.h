// What holds a tile's mesh and everything below it: ground, water, caves and skirts.
#ifndef TILE_BOUNDS_H
#define TILE_BOUNDS_H

#include "server/terrain/core/bounds.h"
#include "server/terrain/core/surface_normals.h"
#include "server/terrain/planet/planet.h"

// A skirt leans away from its tile by this share of its depth. A vertical one would be seen edge-on
// from straight above, and could not hide the pixels that rounding opens between two meshes.
#define SKIRT_FLARE (1.0 / 32)

// A cache that suits the functions below. Each is cheapest just after a tile's parent or sibling.
ancestor_cache *tile_bounds_cache(const planet *world, arena *scratch);

typedef struct {
    double min_height, max_height; // within those of the parent and the planet
    pd_box box;                    // also holds the skirts of the tile and of its descendants
    // Bounds how far any finer mesh strays from the tile's, more loosely than tile_error. It is
    // less than its parent's, unless both are 0.
    double loose_error;
} tile_bounds;

tile_bounds tile_bounds_of(const planet *world, pd_tile tile, ancestor_cache *cache);

// The same bounds, for less work where the tile's siblings are wanted too.
tile_bounds tile_bounds_among_siblings(const planet *world, pd_tile tile, ancestor_cache *cache);

// How far any finer mesh strays from the tile's.
double tile_error(const planet *world, pd_tile tile, ancestor_cache *cache);

// The surface of a tile's mesh, and how far its skirt must hang. That covers the gap to a neighbour
// that is any number of levels finer or up to two coarser, and is never deeper than its parent's.
surface tile_surface(const planet *world, pd_tile tile, want wanted, double *skirt, arena *scratch);

// The deepest skirt of any mesh or chunk of a level.
double level_skirt_depth(const planet *world, int level);

// Quick bounds of a tile's ground alone, for searches. They come from a grid with 2^detail cells a
// side over the tile's parent, which its siblings share. The cache must suit that, with MAX_MARGIN.
bounds tile_ground_estimate(const planet *world, pd_tile tile, int detail, ancestor_cache *cache);

#endif
