// The whole planet on one canvas, for maps and for globes' textures.
#ifndef MAPS_H
#define MAPS_H

#include "server/export/canvas.h"
#include "server/producers/resource.h"

// Its width is the query's, or else the projection's default.
canvas map_canvas(const resource *r, map_projection projection);

#endif
