// What the producers of images and of meshes share.
#ifndef IMAGE_TILES_H
#define IMAGE_TILES_H

#include "server/encode/image.h"
#include "server/terrain/planet/planet.h"

// One pixel for each sample of a window.
image color_image(const planet *world, window area, bool water, arena *scratch);

#endif
