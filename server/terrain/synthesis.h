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
    want wanted;
    double *height;
    attributes about;
    uint64_t spent; // the channels of layers that have nothing to do under this window
    float *channels[MAX_CHANNELS];
} patch;

// Heights and water levels are whole multiples of the depth's step. A sample on the face has the
// same value in every window; one in the margin only continues its own face smoothly.
patch synthesise(const terrain *ground, window area, want wanted, arena *scratch);

// The same, for callers that read the layers' channels.
patch synthesise_with_channels(const terrain *ground, window area, want wanted, arena *scratch);

// The steps of `synthesise`, for callers that look at each depth or keep it.

patch patch_take(const terrain *ground, int capacity, want wanted, arena *scratch);

// Fills `fine->area`. `coarse` covers it with the filter's margin, and is not read at BASE_DEPTH.
void patch_refine(const terrain *ground, const patch *coarse, patch *fine, arena *scratch);

// Like patch_refine, and also fills the attributes. With `rounded`, it is the last step.
void patch_describe(const terrain *ground, const patch *coarse, patch *fine, bool rounded,
                    arena *scratch);

// Where grid point (i, j) is in a patch's arrays.
static inline int patch_index(const patch *samples, int64_t i, int64_t j) {
    return (int)((j - samples->area.j) * samples->area.columns + (i - samples->area.i));
}

#endif
