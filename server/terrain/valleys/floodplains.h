// The level floors of valleys. A stream's node knows how wide its own is, and each new node learns
// from its neighbours how far inside one it lies.
#ifndef FLOODPLAINS_H
#define FLOODPLAINS_H

#include "server/terrain/valleys/nodes.h"

// How far the floor extends to each side of a stream, in metres.
float floodplain_width(const valley_plan *plan, float area, float flow, float gradient,
                       float relief);

// The same at a trunk's node, which may also be a delta or the floor of a basin.
float floodplain_of_trunk(const valley_plan *plan, const trunk *t);

// Sets a new node's `plain` and `plain_width` from the corner whose plain reaches furthest over it,
// and returns that corner.
const node *floodplain_enter(const diamond *around, node *n);

#endif
