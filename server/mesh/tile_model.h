// A tile's mesh. The ground has 65 x 65 vertices, row by row, then those of its skirt.
#ifndef TILE_MODEL_H
#define TILE_MODEL_H

#include "server/mesh/mesh.h"
#include "server/terrain/core/synthesis.h"
#include "server/terrain/planet/planet.h"

typedef struct {
    bool skirts; // hang from the border, deep enough to hide the gap to a tile of another level
    bool water;
    const palette *vertex_colours; // or null
} mesh_options;

// UVs address the centres of a 257 x 257 image of the tile.
model tile_model(const planet *world, pd_tile tile, mesh_options options, arena *scratch);

// Returns the point that a tile's vertices are relative to, which is its middle vertex.
pd_vec3 tile_origin(const terrain *ground, pd_tile tile, ancestor_cache *cache);

#endif
