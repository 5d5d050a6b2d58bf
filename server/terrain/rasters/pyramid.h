// A grid of values, with ever coarser copies, so that each depth reads one that it can carry.
#ifndef PYRAMID_H
#define PYRAMID_H

#include <stdbool.h>
#include <stddef.h>

enum { RASTER_BORDER = 2, MAX_PYRAMID_LEVELS = 28 };

// Values at the centres of cells, with a border that spares the interpolation any test.
typedef struct {
    int width, height;
    float *values;
} float_raster;

// Zeroed; deallocate(values) releases it.
float_raster float_raster_create(int width, int height);

static inline ptrdiff_t float_raster_stride(const float_raster *s) {
    return s->width + 2 * RASTER_BORDER;
}

static inline ptrdiff_t float_raster_index(const float_raster *s, int column, int row) {
    return (row + RASTER_BORDER) * float_raster_stride(s) + column + RASTER_BORDER;
}

static inline float *float_raster_row(const float_raster *s, int row) {
    return s->values + float_raster_index(s, 0, row);
}

// A Catmull-Rom spline through the values. Both fractions are from 0 to 1.
float float_raster_at(const float_raster *s, double right, double down);

// The largest sum of second differences, across and down.
float float_raster_bend(const float_raster *s);

// Each is half the size of the one before, down to a single cell.
typedef struct {
    int count;
    float_raster levels[MAX_PYRAMID_LEVELS];
} pyramid;

// Takes over the sheet, and fills any NaN in it from the values around. A `globe` is
// equirectangular, and so joins up at its sides and over its poles; anything else ends in zeros.
pyramid pyramid_build(float_raster finest, bool globe);

void pyramid_destroy(pyramid *p);

// The finest sheet that a grid can carry, given how many of its cells span the pyramid's height.
// It is `count` if there is none.
int pyramid_level(const pyramid *p, double cells);

#endif
