// What the producers of images and of meshes share.
#ifndef LOOKS_H
#define LOOKS_H

#include "server/config/planet.h"
#include "server/encode/image.h"

// One pixel for each sample of a window.
image color_image(const planet *world, window area, bool water, arena *scratch);

#endif
