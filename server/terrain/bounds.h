// What is known about all the ground under a tile, down to the finest level, without making it.
#ifndef BOUNDS_H
#define BOUNDS_H

#include "server/terrain/synthesis.h"

typedef struct {
    double min_height, max_height; // hold the patch's own surface and every finer one
    double error;                  // how far a finer surface strays from the patch's triangles
} bounds;

// For a window that lies at least MAX_MARGIN samples inside a patch.
bounds bounds_of_window(const terrain *ground, const patch *samples, window area);

// For a tile's mesh and everything below it. They lie within the parent's and the planet's.
bounds bounds_of_tile(const terrain *ground, pd_tile tile, arena *scratch);

// How far a flat triangle of a grid can lie inside the spheroid that is `height` up.
double bounds_sag(pd_shape shape, int depth, double height);

// The widest gap between the edge of a mesh at this level and that of a neighbour which is any
// number of levels finer or up to two coarser.
double bounds_gap(const terrain *ground, int level);

#endif
