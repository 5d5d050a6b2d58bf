// The whole planet on one canvas, for maps and for globes' textures.
#ifndef MAPS_H
#define MAPS_H

#include "server/api/canvas.h"
#include "server/api/resource.h"

// Its width is the query's, or else the projection's default.
canvas map_canvas(const resource *r, map_projection projection);

#endif
