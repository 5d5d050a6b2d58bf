// The lowest and highest values in any part of an equirectangular pyramid, found from a few cells.
#ifndef RANGE_PYRAMID_H
#define RANGE_PYRAMID_H

#include "server/terrain/core/bounds.h"
#include "server/terrain/rasters/pyramid.h"

// Each cell holds the range of the pyramid's cells that it overlaps, on its level and all finer
// ones. The finest levels are left out, to save memory.
typedef struct {
    const pyramid *values;
    int first_level;
    interval *cells[MAX_PYRAMID_LEVELS];
} range_pyramid;

// In fractions of the width and the height. The sides may lie beyond 0 and 1, and wrap around.
typedef struct {
    double left, right, top, bottom;
} raster_box;

// The pyramid must outlive the result.
range_pyramid range_pyramid_build(const pyramid *values);
void range_pyramid_destroy(range_pyramid *ranges);

// Holds every cell that interpolation reads within the box, on `level` or any finer one.
interval range_pyramid_find(const range_pyramid *ranges, raster_box box, int level);

#endif
