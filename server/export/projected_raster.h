// Renders the terrain into a grid of pixels in any projection. Images are taken from `scratch`.
#ifndef PROJECTED_RASTER_H
#define PROJECTED_RASTER_H

#include "server/encode/image.h"
#include "server/export/projections.h"
#include "server/terrain/query/sampler.h"

typedef struct {
    pixel_grid grid;
    sampler source;
} projected_raster;

// Fills in the height and the water level of each pixel, row by row. `water` may be null.
void render_heights(const projected_raster *raster, double *height, double *water, arena *scratch);

// Heights, with `min` as 0 and `max` as 65535.
image render_grey16(const projected_raster *raster, double min, double max, arena *scratch);

image render_colours(const projected_raster *raster, arena *scratch);

// The four channels are those of surface tiles.
image render_surface(const projected_raster *raster, arena *scratch);

// The four channels are those of materials tiles.
image render_materials(const projected_raster *raster, arena *scratch);

// The flow of streams, in the grey of flow_to_byte.
image render_flow(const projected_raster *raster, arena *scratch);

// Normals in the planet frame.
image render_normals(const projected_raster *raster, arena *scratch);

// Normals in glTF's tangent space: x runs along the row, and z points out of the spheroid.
image render_tangent_normals(const projected_raster *raster, double exaggeration, arena *scratch);

#endif
