// Flat colours that tell biomes or plates apart.
#ifndef FALSE_COLOUR_H
#define FALSE_COLOUR_H

#include "server/graph/regions.h"
#include "server/terrain/core/terrain.h"

// Each fills three sRGB bytes for every sample of a window.
void false_colour_biomes(const terrain *ground, window area, uint8_t *pixels, arena *scratch);

// `plates` has the plate of each region.
void false_colour_plates(const terrain *ground, const regions *graph, const uint8_t *plates,
                         window area, uint8_t *pixels, arena *scratch);

#endif
