// Densities on a block of the lattice, and the points of the surface between them.
#ifndef DENSITY_BLOCK_H
#define DENSITY_BLOCK_H

#include "common/isosurface.h"
#include "server/terrain/caves/cave_fields.h"
#include "server/terrain/core/surface.h"

typedef struct {
    block space;
    int stride;      // from one plane to the next
    verticals over;  // for each sample of a plane
    double *heights; // of each plane
    float *density;  // whole multiples of the depth's height step
    float *cover;    // the density that there would be with no tunnels
    double grain;    // the power of two that vertices are rounded to
} density_block;

density_block density_block_sample(const caves *cave, block space, arena *scratch);

// Uses up a complete volume. The heights and verticals are those of its window.
density_block density_block_of_fields(const caves *cave, cave_fields v, const double *heights,
                                      verticals over, arena *scratch);

// For a block over the surface's area, and one sample more on each side.
density_block density_block_with_border(const caves *cave, const surface *s, block inner,
                                        arena *scratch);

// Adds to a volume's body how far each sample is under the terrain, whose `heights` are a plane's.
void cave_fields_add_ground(const caves *cave, const cave_fields *v, const double *heights,
                            const verticals *over);

// Its samples but for a margin, and where the first of those is in the arrays.
static inline int density_block_first(const density_block *r, int margin) {
    return margin * (r->stride + r->space.area.columns + 1);
}

static inline pd_field density_block_field(const density_block *r, int margin) {
    window a = r->space.area;
    return (pd_field){r->density + density_block_first(r, margin),
                      {a.columns - 2 * margin, a.rows - 2 * margin, r->space.planes - 2 * margin},
                      {1, a.columns, r->stride}};
}

static inline pd_vec3 density_block_point(const density_block *r, int sample) {
    return verticals_point(r->over, sample % r->stride, r->heights[sample / r->stride]);
}

// Every block that has both samples gives the same bits.
static inline pd_vec3 density_block_vertex(const density_block *r, int solid, int empty,
                                           float fraction) {
    pd_vec3 start = density_block_point(r, solid);
    return pd_round_to(pd_along(start, pd_sub(density_block_point(r, empty), start), fraction),
                       r->grain);
}

#endif
