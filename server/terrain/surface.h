// A window's samples as points in space, with their normals.
#ifndef SURFACE_H
#define SURFACE_H

#include "server/terrain/synthesis.h"

// The arrays are indexed by patch_index, and have a border of one sample around `area`.
typedef struct {
    window area;
    patch samples;
    vectors direction, position, normal;
} surface;

// `area` lies on its face. A normal comes from the four neighbouring samples, taken from the next
// face where need be, so all windows that hold a sample give it the same normal.
surface surface_make(const terrain *ground, window area, want wanted, arena *scratch);

// Where a column and row of `area` are in the arrays.
static inline int surface_index(const surface *s, int column, int row) {
    return patch_index(&s->samples, s->area.i + column, s->area.j + row);
}

#endif
