// Flat colours that tell biomes or plates apart.
#ifndef DIAGRAM_H
#define DIAGRAM_H

#include "server/terrain/terrain.h"

typedef enum { SHOW_COLOR, SHOW_BIOMES, SHOW_PLATES } color_theme;

// Fills three sRGB bytes for every sample of a window. The theme is SHOW_BIOMES, or SHOW_PLATES on
// a planet that has plates.
void diagram_draw(const terrain *ground, color_theme theme, window area, uint8_t *pixels,
                  arena *scratch);

#endif
