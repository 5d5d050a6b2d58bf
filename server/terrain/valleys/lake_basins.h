// Keeps the network around a lake from letting its water out. The lake floods a disc, so the ground
// may be below its level only well inside that.
#ifndef LAKE_BASINS_H
#define LAKE_BASINS_H

#include "server/terrain/valleys/nodes.h"

// Sets the `lake` and the `rim` of a new node, one of whose ends has a lake.
void lake_basin_enter(const valley_plan *plan, const diamond *around, node *n);

// The lowest that a node may be: in a bowl under its lake, level with the rim around that, and on a
// slope down from the rim further out.
float lake_basin_floor(const valley_plan *plan, const node *n);

#endif
