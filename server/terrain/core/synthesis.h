// Heights for a window, refined from coarse to fine:
//
//     samples(depth, window) = upsample(samples(depth - 1, coarser window)) + this depth's detail
//
// Each depth's window is a quarter of the next, so a sample costs about 1.4 evaluations of each
// layer at any level, and needs nothing from a cache.
#ifndef SYNTHESIS_H
#define SYNTHESIS_H

#include "server/terrain/core/heightfield.h"

// Heights and water levels are whole multiples of the depth's step. A sample on the face has the
// same value in every window; one in the margin only continues its own face smoothly.
heightfield synthesise(const terrain *ground, window area, want wanted, arena *scratch);

// The same, for callers that read the layers' channels.
heightfield synthesise_with_channels(const terrain *ground, window area, want wanted,
                                     arena *scratch);

// Only the heights, before they are rounded.
heightfield synthesise_unrounded(const terrain *ground, window area, arena *scratch);

// Keeps the last window of each depth, so that going down a quadtree costs one small refinement a
// step instead of a synthesis from the top.
typedef struct ancestor_cache ancestor_cache;

// For windows of up to `side` samples a side, with their margins. It lives in `scratch`.
ancestor_cache *ancestor_cache_create(const terrain *ground, int side, want wanted, arena *scratch);

// The same with smaller margins, which are not enough for bounds.
ancestor_cache *ancestor_cache_for_points(const terrain *ground, int side, want wanted,
                                          arena *scratch);

// Samples that cover the window, and maybe more. `goal` is at most GOAL_DESCRIBED. They last until
// the next call on this cache.
const heightfield *ancestor_cache_cover(ancestor_cache *cache, window area, refinement_goal goal);

// The samples as they are served, in new room from the cache's arena. `goal` is at least
// GOAL_ROUNDED. The window may be up to twice as wide as the cache's.
heightfield ancestor_cache_finish(ancestor_cache *cache, window area, refinement_goal goal);

#endif
