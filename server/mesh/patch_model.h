// Builds the model of a patch: a flat, square piece of ground.
#ifndef PATCH_MODEL_H
#define PATCH_MODEL_H

#include "server/mesh/mesh.h"

// Rows run from north to south. x is east, y is north, and the middle is at 0.
typedef struct {
    int side;
    double spacing; // metres
    const double *height;
    const double *water;    // as the sampler gives it, or null
    const uint8_t *colours; // three sRGB bytes for each vertex, or null
} patch_grid;

model patch_model(patch_grid grid, arena *scratch);

#endif
