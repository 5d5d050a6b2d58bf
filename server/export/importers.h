// The settings with which the terrain importers of Unity, Unreal and Terrain3D read a patch.
#ifndef IMPORTERS_H
#define IMPORTERS_H

#include "server/base/buffer.h"

// Lengths are in metres.
typedef struct {
    int samples; // along a side
    double size, spacing;
    double min, max; // the heights that 16 bits span
} patch_extent;

// Adds a JSON member for each engine. Where its importer would crop or clamp the patch, the member
// has only `error`, which says what to ask for instead.
void importers_write(patch_extent heightfield, buffer *out);

#endif
