// Flat colours that tell biomes or plates apart.
#ifndef DIAGRAM_H
#define DIAGRAM_H

#include "server/terrain/terrain.h"

// Each fills three sRGB bytes for every sample of a window. Plates need a planet that has them.
void diagram_biomes(const terrain *ground, window area, uint8_t *pixels, arena *scratch);
void diagram_plates(const terrain *ground, window area, uint8_t *pixels, arena *scratch);

#endif
