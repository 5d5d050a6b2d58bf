// The settings with which the terrain importers of Unity, Unreal and Terrain3D read a patch.
#ifndef ENGINE_SETTINGS_H
#define ENGINE_SETTINGS_H

#include "server/base/buffer.h"

// The dimensions of a patch. Lengths are in metres.
typedef struct {
    int samples; // along a side
    double size, spacing;
    double min, max; // the heights that 16 bits span
} patch_extent;

// Adds a JSON member for each engine. Where its importer would crop or clamp the patch, the member
// has only `error`, which says what to ask for instead.
void engine_settings_write(patch_extent patch, buffer *out);

#endif
