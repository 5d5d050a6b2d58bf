// Marching cubes: the triangles between the solid samples of a field and the others.
//
// A sample is solid if it is above 0. Where a cell's face has two solid corners across from each
// other, they are kept apart. That rule needs only the face, so neighbouring fields always agree.
#ifndef PD_ISOSURFACE_H
#define PD_ISOSURFACE_H

#include "chunk.h"

PD_BEGIN_C

// Its axes are a chunk's: right, down, and up out of the planet.
typedef struct {
    const float *density; // the first sample
    int counts[3];        // of samples along each axis, 2 to PD_CHUNK_SIDE
    int strides[3];       // the first is 1
} pd_field;

// A vertex lies between two neighbouring samples. They are offsets from the field's first.
typedef struct {
    int32_t solid, empty;
} pd_crossing;

enum { PD_MAX_CELL_TRIANGLES = 5 };

// It is large, with room to cap the faces too, but only what a surface needs of it is touched.
typedef struct {
    int vertex_count, index_count;
    pd_crossing crossings[4 * PD_CHUNK_SAMPLES];
    // Counter-clockwise, seen from the empty side.
    uint32_t indices[(3 * PD_MAX_CELL_TRIANGLES + 1) * PD_CHUNK_SAMPLES];
    // For each sample and axis, the vertex between it and the next sample, if there is one.
    uint32_t vertex_at[PD_CHUNK_SIDE][PD_CHUNK_SIDE][PD_CHUNK_SIDE][3];
} pd_isosurface;

void pd_isosurface_extract(const pd_field *field, pd_isosurface *out);

// How far a vertex is from its solid sample to its empty one. It stays off both, so that vertices
// never coincide, even where a density is 0.
static inline float pd_crossing_fraction(float solid, float empty) {
    const float least = 1.0f / 128;
    float fraction = solid / (solid - empty);
    fraction = fraction > least ? fraction : least;
    return fraction < 1 - least ? fraction : 1 - least;
}

PD_END_C

#endif
