// A tile's mesh: 65 x 65 vertices, row by row, then those of its skirt.
#ifndef GRID_H
#define GRID_H

#include "server/mesh/mesh.h"
#include "server/terrain/terrain.h"

// A skirt hangs from the border, deep enough to hide the gap to a neighbour of another level.
// UVs address the centres of a 257 x 257 image of the tile.
model grid_model(const terrain *ground, pd_tile tile, bool skirts, arena *scratch);

#endif
