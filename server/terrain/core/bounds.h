// What is known about all the ground under a window, down to the finest level, without making it.
#ifndef BOUNDS_H
#define BOUNDS_H

#include "server/terrain/core/synthesis.h"

typedef struct {
    double min_height, max_height; // bound a surface and every finer one
    double error;                  // how far a finer surface strays from that one's triangles
} bounds;

// For a window that lies at least MAX_MARGIN samples inside a heightfield. Each layer says how far
// it can move the ground there, so the heightfield must have its channels. The result is the same
// in any such heightfield.
bounds bounds_of_window(const terrain *ground, const heightfield *samples, window area);

// The same, from how far the layers can move the ground anywhere. It needs no channels.
bounds bounds_of_window_loosely(const terrain *ground, const heightfield *samples, window area);

// The part of two bounds that both allow, with the error of the second.
bounds bounds_narrow(bounds outer, bounds inner);

// How far any mesh of a level can stray from a finer one, on ground no higher than `max_height`.
double bounds_level_error(const terrain *ground, int level, double max_height);

// For a layer's `local_displacement`.

constexpr interval EMPTY_INTERVAL = {.low = INFINITY, .high = -INFINITY};

static inline interval interval_union(interval a, interval b) {
    return (interval){.low = a.low < b.low ? a.low : b.low,
                      .high = a.high > b.high ? a.high : b.high};
}

interval layer_window_range(const layer_window *here, const float *channel);

// Holds the values of the next finer grid, given those of this one.
interval layer_window_interpolate(const layer_window *here, interval values);

#endif
