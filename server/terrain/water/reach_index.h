// Finds the reaches of a river network that are near a point.
#ifndef REACH_INDEX_H
#define REACH_INDEX_H

#include "server/terrain/water/drainage.h"

// Sets `tree`, which the caller frees.
void reach_index_build(river_network *network, double radius);

// Visits every reach that comes within `range` of the point, counting its reach_margin, and few
// others. The point and the range are on the unit sphere.
void reach_index_visit(const river_network *network, pd_vec3 point, double range,
                       void (*visit)(const reach *r, void *context), void *context);

// Whether reach_index_visit would visit any.
bool reach_index_has_any(const river_network *network, pd_vec3 point, double range);

#endif
