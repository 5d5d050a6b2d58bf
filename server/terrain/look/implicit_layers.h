// The layers that follow every planet's own, and add only to its look. No definition names them, so
// they have no revision of their own: COLOUR_REVISION covers them.
#ifndef IMPLICIT_LAYERS_H
#define IMPLICIT_LAYERS_H

#include "server/terrain/core/layer.h"

extern const layer_type tint_layer;

// Its geography may be null.
extern const layer_type climate_layer;

#endif
