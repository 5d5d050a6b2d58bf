// The raster of the whole planet that maps and the textures of globes share.
#ifndef MAPS_H
#define MAPS_H

#include "server/export/projected_raster.h"
#include "server/producers/resource.h"

// Its width is the query's, or else the projection's default.
projected_raster map_raster(const resource *r, map_projection projection);

#endif
