// Values on the regions, laid out on one depth's grid over all six faces, for synthesis to read.
#ifndef ATLAS_H
#define ATLAS_H

#include "server/graph/regions.h"
#include "server/terrain/window.h"

// Each face has a margin of MAX_MARGIN. deallocate(values) releases it.
typedef struct {
    int depth;
    float *values;
} atlas;

// Makes one atlas of each of `count` arrays.
void atlas_draw(const regions *graph, pd_mapping mapping, int depth, float *const *values,
                int count, atlas *out);

// A face with its margin, and its values.
window atlas_window(int face, int depth);
float *atlas_face(const atlas *a, int face);

// One row of a window at the atlas's depth.
const float *atlas_row(const atlas *a, window area, int row);

// Starts to load a small window, so that the waits for several atlases overlap.
void atlas_prefetch(const atlas *a, window area);

// Adds the window's values to an array of its samples.
void atlas_add(const atlas *a, window area, float *sums);

#endif
