// The range of heights over a whole planet.
#ifndef GLOBAL_HEIGHT_RANGE_H
#define GLOBAL_HEIGHT_RANGE_H

#include "server/terrain/core/terrain.h"

typedef struct {
    double min_height, max_height; // bound the ground and the sea at every level
    double lowest, highest;        // of the samples at level 0
    pd_vec3 summit;                // the direction of the highest of those
} height_range;

// Fails on ground too steep or too deep for its planet.
bool height_range_measure(const terrain *ground, height_range *out, problem *why);

#endif
