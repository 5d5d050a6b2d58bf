// Measures the slope that a layer adds, for layers that do not work it out. Erosion reads it.
#ifndef FINITE_DIFFERENCE_SLOPE_H
#define FINITE_DIFFERENCE_SLOPE_H

#include "server/terrain/core/terrain.h"

constexpr double NUDGE_IN_SPACINGS = 0.25;

// Moves directions by a small angle towards one axis of the planet frame.
void nudge_directions(vectors from, int count, int axis, double angle, vectors out);

// Refines a strip with one layer, and adds the slope of what that layer added.
void refine_measuring_slope(const terrain_layer *l, pd_shape shape, const strip *samples,
                            arena *scratch);

#endif
