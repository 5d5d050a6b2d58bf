// Finds the reaches of a river network that are near a point.
#ifndef REACH_INDEX_H
#define REACH_INDEX_H

#include "server/terrain/water/drainage.h"

// Sets `tree`, which the caller frees.
void reach_index_build(river_network *network, double radius);

// Visits every reach whose girth is within `range` of the point, and few others. Both are on the
// unit sphere.
void reach_index_visit(const river_network *network, pd_vec3 point, double range,
                       void (*visit)(const reach *r, void *context), void *context);

// False only if that would visit none.
bool reach_index_has_any(const river_network *network, pd_vec3 point, double range);

#endif
