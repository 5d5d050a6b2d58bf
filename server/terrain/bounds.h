// What is known about all the ground under a tile, down to the finest level, without making it.
#ifndef BOUNDS_H
#define BOUNDS_H

#include "common/chunk.h"
#include "server/terrain/synthesis.h"

typedef struct {
    double min_height, max_height; // hold a surface, every finer one, and the water on them
    double error;                  // how far a finer surface strays from that one's triangles
} bounds;

// For a window that lies at least MAX_MARGIN samples inside a patch, and without its water.
bounds bounds_of_window(const terrain *ground, const patch *samples, window area);

// Raises the bounds of such a window to hold its water. The patch must have been described.
bounds bounds_with_water(const terrain *ground, bounds dry, const patch *samples, window area);

// Widens bounds to hold the planet's caves and overhangs, if it has any.
bounds bounds_with_caves(const terrain *ground, bounds heights);

// The part of two bounds that both allow, with the error of the second.
bounds bounds_narrow(bounds outer, bounds inner);

// For a tile's mesh and everything below it. They lie within the parent's and the planet's.
bounds bounds_of_tile(const terrain *ground, pd_tile tile, arena *scratch);

// How far any mesh of a level can stray from a finer one.
double bounds_level_error(const terrain *ground, int level);

// The widest gap between the edge of a mesh at this level and that of a neighbour which is any
// number of levels finer or up to two coarser. Chunks take over from meshes before they differ
// by more than a cell.
static inline double bounds_gap(const terrain *ground, int level) {
    return bounds_level_error(ground, level > 2 ? level - 2 : 0) +
           (ground->caves ? pd_spacing(ground->shape, level + PD_CHUNK_DEPTH) : 0);
}

// The density up to which a chunk's skirts cover its faces. The surface of a neighbour that is a
// level coarser, or any number finer, stays within this.
double bounds_skirt_density(const terrain *ground, int level);

// How far below the lowest surface any skirt of a level can hang.
double bounds_skirt_depth(const terrain *ground, int level);

// Holds the meshes of a tile and of all its descendants, with their skirts.
static inline pd_box bounds_box(const terrain *ground, pd_tile tile, bounds extent) {
    double lowest = extent.min_height - bounds_skirt_depth(ground, tile.level);
    return pd_tile_box(ground->shape, tile, lowest, extent.max_height);
}

#endif
