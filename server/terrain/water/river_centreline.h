// Where a river really runs, once its layer has bent it.
#ifndef RIVER_CENTRELINE_H
#define RIVER_CENTRELINE_H

#include "server/terrain/water/drainage.h"

// Finds the middle of the channel, a fraction of the way down a reach. False in the rare places
// where a bend is too tight to follow.
bool river_centreline_locate(const terrain *ground, const reach *r, double fraction,
                             pd_vec3 *direction, arena *scratch);

#endif
