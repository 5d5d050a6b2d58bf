// Where a river really runs, once its layer has bent it.
#ifndef RIVER_CENTRELINE_H
#define RIVER_CENTRELINE_H

#include "server/terrain/water/drainage.h"

// The `locate` of its river_network.
bool river_centreline_locate(const terrain *ground, const reach *r, double fraction,
                             pd_vec3 *direction, arena *scratch);

#endif
