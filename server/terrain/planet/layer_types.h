// The layers that a definition may name.
#ifndef LAYER_TYPES_H
#define LAYER_TYPES_H

#include "server/terrain/core/layer.h"

// Ended by null.
extern const layer_type *const layer_types[];

// Returns null when there is none.
const layer_type *layer_type_named(const char *name);

#endif
