// The `rivers` layer, and what later stages read from it.
#ifndef RIVERS_LAYER_H
#define RIVERS_LAYER_H

#include "server/terrain/water/drainage.h"

extern const layer_type rivers_layer;

// Returns null if the ground has no such layer.
const river_network *rivers_of(const terrain *ground);

#endif
