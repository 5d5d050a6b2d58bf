// Meshes that join with no cracks, from the leaves of a cut.
#ifndef PD_STITCH_H
#define PD_STITCH_H

#include "client-example/planet_client.h"
#include "client-example/resident.h"

// Every leaf of `shown` is resident.
void pd_stitch(pd_shape shape, const pd_cut *shown, const pd_resident *resident, pd_tile tile,
               pd_mesh *mesh);

// Differs whenever the levels of the leaves that shape a tile's border do.
uint64_t pd_stitch_stamp(const pd_cut *shown, pd_tile tile);

#endif
