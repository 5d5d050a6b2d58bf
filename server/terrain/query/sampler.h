// The ground under many directions at once, for pictures and whole-planet meshes.
#ifndef SAMPLER_H
#define SAMPLER_H

#include "server/terrain/planet/planet.h"

typedef enum { SHOW_COLOR, SHOW_BIOMES, SHOW_PLATES } color_theme;

// Three sRGB bytes for every sample of a window, in a theme other than SHOW_COLOR.
void draw_false_colour(const planet *world, color_theme theme, window area, uint8_t *pixels,
                       arena *scratch);

// Each array has an entry for each direction, or is null if that is not wanted.
typedef struct {
    double *height;
    double *water; // its level beside any wet sample, and otherwise -INFINITY
    float (*normal)[3];
    uint8_t (*colour)[3];
    uint8_t (*surface)[4];   // as in surface tiles
    uint8_t (*materials)[4]; // as in materials tiles
    float *flow; // the greatest of any stream beside it, in cubic metres a second; else 0
} readings;

typedef struct {
    const planet *world;
    bool water; // whether it shows in the colours
    int depth;
    color_theme theme; // of the colours; with any but SHOW_COLOR, ask for them by themselves
} sampler;

// The grid that suits samples which lie this many metres apart.
int sampler_depth(const terrain *ground, double spacing);

// Directions cost least when many lie close together.
void sampler_read(const sampler *s, const pd_vec3 *directions, int count, readings out,
                  arena *scratch);

#endif
