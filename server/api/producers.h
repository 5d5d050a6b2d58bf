// The functions that the routes name.
#ifndef PRODUCERS_H
#define PRODUCERS_H

#include "server/api/resource.h"

#define ROUTE(pattern, name, media_type, produce, ...) producer produce;
#include "server/api/route_rows.h"
#undef ROUTE

typedef bool checker(const resource *r, problem *why);
checker check_theme, check_voxels, check_globe, check_cells, check_patch, check_patch_mesh;

// Whether the query asks for more detail than its base has by default.
bool globe_exceeds_default(const resource *r);

#endif
