// Bakes a 3D Tiles tileset, with all the meshes, chunks and further tilesets that it links to.
#ifndef TILESET_WALK_H
#define TILESET_WALK_H

#include "server/bake/selection.h"

// Adds all that a client could ask for within the selection, from the root down to the last level.
// In a folder the tilesets are pruned to match, and the `tileset.json` at its top leads to them.
// Returns false if the queue has failed or been stopped.
//
// `what` holds `count` selections that differ only in their queries, and so share their trees. A
// folder takes only one.
bool bake_tileset(const bake_selection *what, int count, const bake_context *bake,
                  tile_queue *queue);

#endif
