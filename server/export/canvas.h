// Rasters in any projection, drawn a block at a time so that their cost follows their size.
#ifndef CANVAS_H
#define CANVAS_H

#include "server/encode/image.h"
#include "server/terrain/query/sampler.h"

typedef struct canvas canvas;

struct canvas {
    sampler source;
    int width, height;

    // The directions of `count` pixels of a row. A pixel's centre is at its whole coordinates.
    void (*project)(const canvas *c, double column, int row, int count, pd_vec3 *out);
    const void *frame; // the projection's own
};

// Row by row. Without `water`, it is not read.
void canvas_heights(const canvas *c, double *height, double *water, arena *scratch);

// 0 to 65535 spans the two heights.
image canvas_grey(const canvas *c, double min, double max, arena *scratch);

image canvas_colours(const canvas *c, arena *scratch);
image canvas_surface(const canvas *c, arena *scratch);

// In the planet frame.
image canvas_normals(const canvas *c, arena *scratch);

// As glTF has them: x runs along the row, and z out of the spheroid.
image canvas_tangent_normals(const canvas *c, double exaggeration, arena *scratch);

// A range with no width gives zeros.
void heights_to_16_bits(const double *heights, int count, double min, double max, uint16_t *values);

#endif
