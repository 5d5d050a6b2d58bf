// Walks the quadtree, keeping the samples of the current tile's ancestors, so that each step down
// costs one small refinement instead of a synthesis from the top.
#ifndef DESCENT_H
#define DESCENT_H

#include "server/terrain/bounds.h"

typedef struct descent descent;

// Each ancestor keeps 2^detail cells a side, and a tile's bounds come from half as many. With
// WANT_WATER, the bounds hold water too.
descent *descent_begin(const terrain *ground, int detail, want wanted, arena *scratch);

// Cheapest when the tile's parent is an ancestor of the one asked for before.
bounds descent_bounds(descent *d, pd_tile tile);

// The finished surface on the tile's window of that detail. It lasts until the next call.
const patch *descent_surface(descent *d, pd_tile tile);

#endif
