// What is known about all the ground under a tile, down to the finest level, without making it.
#ifndef BOUNDS_H
#define BOUNDS_H

#include "common/box.h"
#include "server/terrain/synthesis.h"

typedef struct {
    double min_height, max_height; // hold a surface, every finer one, and the water on them
    double error;                  // how far a finer surface strays from that one's triangles
} bounds;

// For a window that lies at least MAX_MARGIN samples inside a patch, and without its water.
bounds bounds_of_window(const terrain *ground, const patch *samples, window area);

// Raises the bounds of such a window to hold its water. The patch must have been described.
bounds bounds_with_water(const terrain *ground, bounds dry, const patch *samples, window area);

// The part of two bounds that both allow, with the error of the second.
bounds bounds_narrow(bounds outer, bounds inner);

// For a tile's mesh and everything below it. They lie within the parent's and the planet's.
bounds bounds_of_tile(const terrain *ground, pd_tile tile, arena *scratch);

// How far any mesh of a level can stray from a finer one.
double bounds_level_error(const terrain *ground, int level);

// The widest gap between the edge of a mesh at this level and that of a neighbour which is any
// number of levels finer or up to two coarser.
static inline double bounds_gap(const terrain *ground, int level) {
    return bounds_level_error(ground, level > 2 ? level - 2 : 0);
}

// Holds the meshes of a tile and of all its descendants, with their skirts.
static inline pd_box bounds_box(const terrain *ground, pd_tile tile, bounds extent) {
    return pd_tile_box(ground->shape, tile, extent.min_height - bounds_gap(ground, tile.level),
                       extent.max_height);
}

#endif
