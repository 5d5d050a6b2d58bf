// Marching cubes: the triangles between the solid samples of a field and the others.
//
// A sample is solid if it is above 0. Where a cell's face has two solid corners across from each
// other, they are kept apart. That rule needs only the face, so neighbouring fields always agree.
#ifndef PD_ISOSURFACE_H
#define PD_ISOSURFACE_H

#include "chunk.h"

PD_BEGIN_C

// A block of density samples. Its axes are a chunk's: right, down, and up out of the planet.
typedef struct {
    const float *density; // the first sample
    int counts[3];        // of samples along each axis, 2 to PD_CHUNK_SIDE
    int strides[3];       // in samples; the first must be 1
} pd_field;

// A vertex lies between two neighbouring samples. Both are indices into the field's `density`.
typedef struct {
    int32_t solid, empty;
} pd_crossing;

enum { PD_MAX_CELL_TRIANGLES = 5 };

// An indexed triangle mesh. It takes 4 MB, so do not put it on the stack. The arrays have spare
// room for triangles that close the field's sides, and need no initialising.
typedef struct {
    int vertex_count, index_count;
    pd_crossing crossings[4 * PD_CHUNK_SAMPLES];
    // Counter-clockwise, seen from the empty side.
    uint32_t indices[(3 * PD_MAX_CELL_TRIANGLES + 1) * PD_CHUNK_SAMPLES];
    // For each sample and axis, the vertex between it and the next sample, if there is one.
    uint32_t vertex_at[PD_CHUNK_SIDE][PD_CHUNK_SIDE][PD_CHUNK_SIDE][3];
} pd_isosurface;

void pd_isosurface_extract(const pd_field *field, pd_isosurface *out);

// Where a vertex lies between its solid sample (0) and its empty one (1), given their densities.
// The result is never 0 or 1, so vertices never coincide, even where a density is 0.
static inline float pd_crossing_fraction(float solid, float empty) {
    const float margin = 1.0f / 128;
    float fraction = solid / (solid - empty);
    fraction = fraction > margin ? fraction : margin;
    return fraction < 1 - margin ? fraction : 1 - margin;
}

PD_END_C

#endif
