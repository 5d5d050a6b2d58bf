// A window's samples as points in space, with their normals.
#ifndef SURFACE_NORMALS_H
#define SURFACE_NORMALS_H

#include "server/terrain/core/float3.h"
#include "server/terrain/core/synthesis.h"

// The arrays are indexed by surface_index, and have a border of one sample around `area`.
typedef struct {
    window area;
    heightfield samples;
    vectors direction;
    float_vectors normal;
} surface;

// `area` lies on its face. A normal comes from the four neighbouring samples, taken from the next
// face where need be, so all windows that hold a sample give it the same normal.
surface surface_make(const terrain *ground, window area, want wanted, arena *scratch);

// The same, from the samples of the area and its border.
surface surface_from_samples(const terrain *ground, heightfield samples, arena *scratch);

static inline pd_vec3 surface_position(const surface *s, pd_shape shape, int index) {
    return pd_geodetic_to_position(shape, vectors_get(s->direction, index),
                                   s->samples.height[index]);
}

// Where a column and row of `area` are in the arrays.
static inline int surface_index(const surface *s, int column, int row) {
    return heightfield_index(&s->samples, s->area.i + column, s->area.j + row);
}

#endif
