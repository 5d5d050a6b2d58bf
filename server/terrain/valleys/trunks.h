// Lays the largest valleys along the planet's drainage, from region to region.
#ifndef TRUNKS_H
#define TRUNKS_H

#include "server/terrain/valleys/valley_plan.h"

// Fills in the plan's trunks and lakes. `depth` is the relief of the most rugged land.
void trunks_trace(valley_plan *plan, const terrain *below, double depth);

// Lists the trunks that are rivers. The caller frees `reaches`.
river_network trunks_list_rivers(const valley_plan *plan);

#endif
