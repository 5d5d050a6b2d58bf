// The climate and the materials of the ground between the samples of a grid.
#ifndef GROUND_COVER_H
#define GROUND_COVER_H

#include "server/terrain/core/probe.h"
#include "server/terrain/look/materials.h"
#include "server/terrain/planet/planet.h"

// The shares of the materials at each sample of a window, row by row.
typedef struct {
    window area;
    uint8_t (*shares)[MATERIALS];
} material_map;

// The surface needs WANT_LOOK.
material_map material_map_make(const planet *world, const surface *s, arena *scratch);

// One pixel of a materials image, blended between the corners of a probe's triangle. Its channels
// sum to at most 255.
void material_map_pixel(const material_map *map, const probe *p, uint8_t pixel[MATERIAL_SOIL]);

typedef struct {
    double temperature, moisture;
    double materials[MATERIALS]; // they sum to 1
} ground_cover;

// Blends the corners of a probe's triangle. The samples are those that the map was made from.
ground_cover ground_cover_at(const heightfield *samples, const material_map *map, const probe *p);

#endif
