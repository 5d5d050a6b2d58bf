// Heights for a window, refined from coarse to fine:
//
//     patch(depth, window) = upsample(patch(depth - 1, coarser window)) + this depth's detail
//
// Each depth's window is a quarter of the next, so a sample costs about 1.4 evaluations of each
// layer at any level, and needs nothing from a cache.
#ifndef SYNTHESIS_H
#define SYNTHESIS_H

#include "server/terrain/terrain.h"

// A window's samples, row by row.
typedef struct {
    window area;
    double *height;
    float *channels[MAX_CHANNELS];
} patch;

// Heights are whole multiples of the depth's step. A sample on the face has the same value in
// every window; one in the margin only continues its own face smoothly.
patch synthesise(const terrain *ground, window area, arena *scratch);

// The same, but also shows `visit` each depth's patch, coarsest first. Only the last is rounded.
patch synthesise_stepwise(const terrain *ground, window area,
                          void (*visit)(const patch *samples, void *context), void *context,
                          arena *scratch);

// Where grid point (i, j) is in a patch's arrays.
static inline int patch_index(const patch *samples, int64_t i, int64_t j) {
    return (int)((j - samples->area.j) * samples->area.columns + (i - samples->area.i));
}

#endif
