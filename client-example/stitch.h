// Meshes that join with no cracks, from the leaves of a cut.
#ifndef PD_STITCH_H
#define PD_STITCH_H

#include "client-example/planet_client.h"
#include "client-example/resident.h"

// Builds the mesh of `tile`, a leaf of `shown`. Every leaf of `shown` must be loaded in `resident`.
void pd_stitch(pd_shape shape, const pd_cut *shown, const pd_resident *resident, pd_tile tile,
               pd_mesh *mesh);

// A number below 2^16 that changes when a leaf that shapes the tile's border changes its level.
uint64_t pd_stitch_stamp(const pd_cut *shown, pd_tile tile);

#endif
