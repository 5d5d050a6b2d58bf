// What is known about a block of the lattice at every finer level, from a few coarse samples.
#ifndef DENSITY_BOUNDS_H
#define DENSITY_BOUNDS_H

#include "server/terrain/caves/cave_fields.h"
#include "server/terrain/core/bounds.h"

typedef struct {
    const caves *cave;
    heightfield surface;
    cave_fields fields;
} density_bounds;

// Samples the lattice that is `coarser` depths above the block's. With WANT_WATER, it also knows
// where water may be.
density_bounds density_bounds_sample(const caves *cave, block space, int coarser, want wanted,
                                     arena *scratch);

// Classifies any part of the sampled block, on its lattice or a finer one. PD_MIXED means that it
// may hold a surface. A part is solid only if its density is above `margin` throughout.
pd_content density_bounds_content(const density_bounds *s, block part, double margin);

// Does the same for a part of any fields, on their own lattice. `more_body` is added to the range
// of CAVE_BODY.
pd_content density_bounds_classify(const caves *cave, const cave_fields *v, block part,
                                   interval more_body, double margin);

// Whether the meshes of a part, or any below them, may have triangles. It needs WANT_WATER.
bool density_bounds_may_show(const density_bounds *s, block part);

// Widens bounds of the ground to hold its caves and overhangs.
bounds bounds_with_caves(const caves *cave, bounds heights);

// The density up to which a chunk's skirts cover its faces. The surface of a neighbour that is a
// level coarser, or any number finer, stays within this.
double cave_skirt_density(const caves *cave, int level);

#endif
