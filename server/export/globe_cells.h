// The cells of a Goldberg or Voronoi globe as JSON, for games that are played on such a grid.
#ifndef GLOBE_CELLS_H
#define GLOBE_CELLS_H

#include "server/base/buffer.h"
#include "server/mesh/sphere_grids.h"
#include "server/terrain/planet/planet.h"

// Writes each cell's centre, height, biome, neighbours and corners. The base must have cells.
void globe_cells_write(const planet *world, globe_base base, buffer *out, arena *scratch);

#endif
