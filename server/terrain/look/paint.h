// The colour of each sample of a surface.
#ifndef PAINT_H
#define PAINT_H

#include "server/terrain/core/surface_normals.h"
#include "server/terrain/look/palette.h"

// Fills three sRGB bytes for each sample of `s->area`, row by row. The surface needs WANT_LOOK.
// Without `water`, seabeds and riverbeds show.
void paint(const terrain *ground, const palette *colours, const surface *s, bool water,
           uint8_t *pixels);

// One pixel of a surface tile, from a heightfield that was made with WANT_LOOK.
void paint_surface(const terrain *ground, const heightfield *samples, int index, uint8_t pixel[4]);

#endif
