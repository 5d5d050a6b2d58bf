// The caves' fields on a block of the lattice. Like heights, they are refined from coarse to fine,
// so a sample costs about one evaluation at any level.
#ifndef CAVE_FIELDS_H
#define CAVE_FIELDS_H

#include "common/chunk.h"
#include "server/terrain/caves/caves_layer.h"

// A window, and the planes of its lattice from `floor` up.
typedef struct {
    window area;
    int64_t floor;
    int planes;
} block;

// A chunk on the lattice that is `detail` depths below its level.
block block_of_chunk(pd_chunk chunk, int detail);

// The smallest block of a coarser lattice that covers the same space.
block block_covering(block space, int depth);

block block_grow(block space, int margin);

typedef struct {
    block space;
    int stride; // from one plane to the next, a multiple of PD_LANES
    float *fields[CAVE_FIELDS];
} cave_fields;

// A sample that lies on its face has the same values whichever block it is computed in.
cave_fields cave_fields_synthesise(const caves *c, pd_shape shape, block space, arena *scratch);

// The two steps of cave_fields_synthesise. `coarse` covers the block with a margin of 1, or is
// zeroed at BASE_DEPTH. A field that has had no term yet is null until cave_fields_complete.
cave_fields cave_fields_refine(const caves *c, pd_shape shape, const cave_fields *coarse,
                               block space, arena *scratch);
cave_fields cave_fields_complete(cave_fields v, arena *scratch);

// For `inner` and one sample more on each side, taken from the next face where need be.
cave_fields cave_fields_with_border(const caves *c, pd_shape shape, block inner, arena *scratch);

#endif
