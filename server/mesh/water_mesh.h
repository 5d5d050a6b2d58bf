// Builds the water's surface over a square grid of samples.
#ifndef WATER_MESH_H
#define WATER_MESH_H

#include "server/mesh/mesh.h"

typedef struct {
    int side;
    const double *levels; // row by row, and -INFINITY where it is dry
    // Adds the vertex over a sample. `beside` is the highest level of a cell that it belongs to.
    void (*add_vertex)(mesh *part, const void *context, int sample, double beside);
    const void *context;
} water_grid;

// Covers each cell that has a wet corner. Returns each sample's vertex, or -1 where it has none.
const int *water_cover(mesh *part, water_grid grid, arena *scratch);

#endif
