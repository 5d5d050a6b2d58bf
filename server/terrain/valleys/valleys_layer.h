// The `valleys` layer, and the rivers that run in it.
#ifndef VALLEYS_LAYER_H
#define VALLEYS_LAYER_H

#include "server/terrain/valleys/valley_plan.h"

extern const layer_type valleys_layer;

// These return null if the ground has no such layer.
const valley_plan *valleys_of(const terrain *ground);
const river_network *valley_rivers_of(const terrain *ground);

#endif
