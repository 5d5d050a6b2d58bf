// The colour image of a tile, which is also the texture of its mesh.
#ifndef IMAGE_TILES_H
#define IMAGE_TILES_H

#include "server/encode/image.h"
#include "server/terrain/planet/planet.h"

// Paints one RGB pixel for each sample of a window.
image color_image(const planet *world, window area, bool water, arena *scratch);

#endif
