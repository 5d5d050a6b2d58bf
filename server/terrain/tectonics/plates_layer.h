// The `plates` layer, and what later stages read from it.
#ifndef PLATES_LAYER_H
#define PLATES_LAYER_H

#include "server/terrain/core/terrain.h"

extern const layer_type plates_layer;

// The plate of each region, or null if the ground has no such layer.
const uint8_t *plates_of(const terrain *ground);

#endif
