// Densities on a block of the lattice, and the points of the surface between them.
#ifndef DENSITY_BLOCK_H
#define DENSITY_BLOCK_H

#include "common/isosurface.h"
#include "server/terrain/caves/cave_fields.h"
#include "server/terrain/core/surface_normals.h"

typedef struct {
    block space;
    int stride;      // from one plane to the next
    verticals over;  // for each sample of a plane
    double *heights; // of each plane
    float *density;  // whole multiples of the depth's height step
    float *cover;    // the density that there would be with no tunnels
    double grain;    // the power of two that vertices are rounded to
} density_block;

// Synthesises the terrain and the fields of a block, and combines them.
density_block density_block_sample(const caves *cave, block space, arena *scratch);

// Overwrites the fields, which must be complete. The heights and verticals are those of its window.
density_block density_block_of_fields(const caves *cave, cave_fields v, const double *heights,
                                      verticals over, arena *scratch);

// For a block over the surface's area, and one sample more on each side.
density_block density_block_with_border(const caves *cave, const surface *s, block inner,
                                        arena *scratch);

// Adds to CAVE_BODY how far each sample is under the terrain. `heights` has the terrain's height
// for each sample of the window.
void cave_fields_add_ground(const caves *cave, const cave_fields *v, const double *heights,
                            const verticals *over);

// The index of the first sample inside a margin.
static inline int density_block_first(const density_block *densities, int margin) {
    return margin * (densities->stride + densities->space.area.columns + 1);
}

// The densities inside a margin.
static inline pd_field density_block_field(const density_block *densities, int margin) {
    window a = densities->space.area;
    return (pd_field){.density = densities->density + density_block_first(densities, margin),
                      .counts = {a.columns - 2 * margin, a.rows - 2 * margin,
                                 densities->space.planes - 2 * margin},
                      .strides = {1, a.columns, densities->stride}};
}

static inline pd_vec3 density_block_point(const density_block *densities, int sample) {
    return verticals_point(densities->over, sample % densities->stride,
                           densities->heights[sample / densities->stride]);
}

// The point a fraction of the way from a solid sample to an empty one. Every block that has both
// samples gives the same bits.
static inline pd_vec3 density_block_vertex(const density_block *densities, int solid, int empty,
                                           float fraction) {
    pd_vec3 start = density_block_point(densities, solid);
    return pd_round_to(
        pd_along(start, pd_sub(density_block_point(densities, empty), start), fraction),
        densities->grain);
}

#endif
