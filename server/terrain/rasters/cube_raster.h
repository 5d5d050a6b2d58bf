// Values on the regions, laid out on one depth's grid over all six faces, for synthesis to read.
#ifndef CUBE_RASTER_H
#define CUBE_RASTER_H

#include "server/graph/regions.h"
#include "server/terrain/core/window.h"

// Each face has a margin of MAX_MARGIN. deallocate(values) releases it.
typedef struct {
    int depth;
    float *values;
} cube_raster;

// Zeroed.
cube_raster cube_raster_create(int depth);

// Makes one raster from each of `count` arrays, which have a value for each region.
void cube_raster_draw(const regions *graph, pd_mapping mapping, int depth, float *const *values,
                      int count, cube_raster *out);

// The window of a whole face with its margin, and that window's values.
window cube_raster_window(int face, int depth);
float *cube_raster_face(const cube_raster *raster, int face);

// One row of a window at the raster's depth.
const float *cube_raster_row(const cube_raster *raster, window area, int row);

// Starts to load a small window, so that the waits for several rasters overlap.
void cube_raster_prefetch(const cube_raster *raster, window area);

// Adds the window's values to an array of its samples.
void cube_raster_add(const cube_raster *raster, window area, float *sums);

#endif
