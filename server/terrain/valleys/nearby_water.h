// The water that runs near each sample of a window.
#ifndef NEARBY_WATER_H
#define NEARBY_WATER_H

#include "server/terrain/valleys/sample_blocks.h"

// A value for each sample.
typedef struct {
    float *outside;    // metres beyond the water's edge; negative in it, and INFINITY far from it
    float *bank;       // the height of the top of its banks
    float *half_width; // of that water
} nearby_water;

nearby_water nearby_water_find(const valley_plan *plan, const sample_grid *grid, piece_list pieces,
                               arena *scratch);

static inline nearby_water nearby_water_from(nearby_water all, int start) {
    return (nearby_water){.outside = all.outside + start,
                          .bank = all.bank + start,
                          .half_width = all.half_width + start};
}

#endif
