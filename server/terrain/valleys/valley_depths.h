// What the `valleys` layer does at each depth, and how far it may move the ground there.
#ifndef VALLEY_DEPTHS_H
#define VALLEY_DEPTHS_H

#include "server/terrain/core/noise.h"
#include "server/terrain/valleys/valley_plan.h"

// How far a depth that follows the network may move the ground. Finer ones carve by up to `least`.
typedef struct {
    float per_relief, least, greatest;
} depth_limit;

PD_INLINE float depth_limit_for(depth_limit l, float relief) {
    return pd_clamp(l.per_relief * relief, l.least, l.greatest);
}

typedef struct {
    int first, last; // that take their heights from the network
    int last_carved, finest;
    float greatest_relief;
    depth_limit limits[MAX_DEPTH + 1];
    octaves ranges;    // stand in for the trunks on the grids that are too coarse for them
    octaves roughness; // each has its wavelength as its amplitude
} valley_depths;

valley_depths valley_depths_plan(const valley_plan *plan, float greatest_relief, int finest);

static inline bool valley_depths_follow_network(const valley_depths *depths, int depth) {
    return depth >= depths->first && depth <= depths->last;
}

// The most that can be said of some ground.
typedef struct {
    float relief, ruggedness;
    bool has_water;
} worst_case;

// The most by which one depth moves such ground.
double valley_depths_displacement(const valley_depths *depths, int depth, worst_case here);

#endif
