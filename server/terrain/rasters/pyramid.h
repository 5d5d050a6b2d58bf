// A grid of values, with ever coarser copies, so that each depth reads one that it can carry.
#ifndef PYRAMID_H
#define PYRAMID_H

#include <stddef.h>

enum { RASTER_BORDER = 2, MAX_PYRAMID_LEVELS = 28 };

// Values at the centres of cells, with a border, so that interpolation needs no bounds checks.
typedef struct {
    int width, height;
    float *values;
} float_raster;

// Zeroed; deallocate(values) releases it.
float_raster float_raster_create(int width, int height);

static inline ptrdiff_t float_raster_stride(const float_raster *raster) {
    return raster->width + 2 * RASTER_BORDER;
}

static inline ptrdiff_t float_raster_index(const float_raster *raster, int column, int row) {
    return (row + RASTER_BORDER) * float_raster_stride(raster) + column + RASTER_BORDER;
}

static inline float *float_raster_row(const float_raster *raster, int row) {
    return raster->values + float_raster_index(raster, 0, row);
}

// A Catmull-Rom spline through the values. Both fractions are from 0 to 1.
float float_raster_at(const float_raster *raster, double right, double down);

// The largest absolute value.
float float_raster_largest(const float_raster *raster);

// The largest sum of second differences, across and down.
float float_raster_bend(const float_raster *raster);

// Each level is half the size of the one before, down to a single cell.
typedef struct {
    int count;
    float_raster levels[MAX_PYRAMID_LEVELS];
} pyramid;

// Takes over the raster. A `globe` is equirectangular: it wraps at its sides and over its poles,
// and any NaN in it is filled from the values around. Any other raster has zeros beyond its edges.
pyramid pyramid_build(float_raster finest, bool globe);

void pyramid_destroy(pyramid *p);

// The finest level that a grid can carry, given how many of its cells span the pyramid's height.
// It is `count` if there is none.
int pyramid_level(const pyramid *p, double cells);

#endif
