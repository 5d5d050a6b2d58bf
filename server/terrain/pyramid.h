// A grid of values, with ever coarser copies, so that each depth reads one that it can carry.
#ifndef PYRAMID_H
#define PYRAMID_H

#include <stdbool.h>
#include <stddef.h>

enum { SHEET_BORDER = 2, MAX_SHEETS = 28 };

// Values at the centres of cells, with a border that spares the interpolation any test.
typedef struct {
    int width, height;
    float *values;
} sheet;

// Zeroed; deallocate(values) releases it.
sheet sheet_create(int width, int height);

static inline ptrdiff_t sheet_stride(const sheet *s) {
    return s->width + 2 * SHEET_BORDER;
}

static inline ptrdiff_t sheet_index(const sheet *s, int column, int row) {
    return (row + SHEET_BORDER) * sheet_stride(s) + column + SHEET_BORDER;
}

static inline float *sheet_row(const sheet *s, int row) {
    return s->values + sheet_index(s, 0, row);
}

// A Catmull-Rom spline through the values. Both fractions are from 0 to 1.
float sheet_at(const sheet *s, double right, double down);

// The largest sum of second differences, across and down.
float sheet_bend(const sheet *s);

// Each is half the size of the one before, down to a single cell.
typedef struct {
    int count;
    sheet sheets[MAX_SHEETS];
} pyramid;

// Takes over the sheet, and fills any NaN in it from the values around. A `globe` is
// equirectangular, and so joins up at its sides and over its poles; anything else ends in zeros.
pyramid pyramid_build(sheet finest, bool globe);

void pyramid_destroy(pyramid *p);

// The finest sheet that a grid can carry, given how many of its cells span the pyramid's height.
// It is `count` if there is none.
int pyramid_level(const pyramid *p, double cells);

#endif
