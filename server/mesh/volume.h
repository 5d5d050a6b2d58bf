// Where in space a tile lies.
#ifndef VOLUME_H
#define VOLUME_H

#include "server/terrain/bounds.h"

typedef struct {
    pd_vec3 centre, half_axes[3]; // the third axis points up
} box;

// The point that a tile's vertices are relative to: the middle one of them.
pd_vec3 volume_origin(const terrain *ground, pd_tile tile, arena *scratch);

// Holds the meshes of a tile and of all its descendants, with their skirts.
box volume_box(const terrain *ground, pd_tile tile, bounds extent);

#endif
