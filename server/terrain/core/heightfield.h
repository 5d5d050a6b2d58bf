// A window's samples, and the one step that makes them from those of the next coarser grid.
#ifndef HEIGHTFIELD_H
#define HEIGHTFIELD_H

#include "server/terrain/core/terrain.h"

// How far a heightfield is taken. Each includes those before it.
typedef enum {
    GOAL_REFINED,   // heights and channels, from which the next grid can be refined
    GOAL_DESCRIBED, // the attributes that are wanted too
    GOAL_ROUNDED,   // in whole steps, as served; no finer grid may be refined from it
    // Each strip's channels overwrite those of the one before, which halves the memory touched.
    GOAL_ROUNDED_WITHOUT_CHANNELS,
} refinement_goal;

// Row by row.
typedef struct {
    window area;
    want wanted;
    refinement_goal goal;
    double *height;
    attributes about;
    uint64_t finished; // the channels of layers that have nothing to do under this window
    float *channels[MAX_CHANNELS];
} heightfield;

// With room for `capacity` samples, and an empty area.
heightfield heightfield_take(const terrain *ground, int capacity, want wanted, arena *scratch);

// Fills `fine->area` up to `fine->goal`. `coarse` covers that area with the filter's margin, and is
// not read at BASE_DEPTH.
void heightfield_refine(const terrain *ground, const heightfield *coarse, heightfield *fine,
                        arena *scratch);

// Where grid point (i, j) is in the arrays.
static inline int heightfield_index(const heightfield *samples, int64_t i, int64_t j) {
    return (int)((j - samples->area.j) * samples->area.columns + (i - samples->area.i));
}

#endif
