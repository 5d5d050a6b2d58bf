// What is known about a block of the lattice at every finer level, from a few coarse samples.
#ifndef SOUNDING_H
#define SOUNDING_H

#include "server/terrain/bounds.h"
#include "server/terrain/volume.h"

typedef struct {
    const terrain *ground;
    patch surface;
    volume fields;
} sounding;

// Samples the lattice that is `coarser` depths above the block's. With WANT_WATER, it also knows
// where water may be.
sounding sounding_take(const terrain *ground, block space, int coarser, want wanted,
                       arena *scratch);

// For any part of that block, on its lattice or a finer one. PD_MIXED means that it may be.
// A part is solid only if its density is above `margin` throughout.
pd_content sounding_content(const sounding *s, block part, double margin);

typedef struct {
    float low, high;
} interval;

// The same for a part of any volume, on its own lattice, with some more added to its body.
pd_content sounding_judge(const terrain *ground, const volume *v, block part, interval more_body,
                          double margin);

// Whether the meshes of a part, or any below them, may have triangles. It needs WANT_WATER.
bool sounding_may_show(const sounding *s, block part);

// The shells over a tile that may show, from the lowest. deallocate(at) releases them.
typedef struct {
    int *at, count;
} shell_list;

shell_list sounding_shells(const terrain *ground, pd_tile tile, arena *scratch);

// The first `most` of them, counting from shell `from`.
shell_list sounding_some_shells(const terrain *ground, pd_tile tile, int from, int most,
                                arena *scratch);

#endif
