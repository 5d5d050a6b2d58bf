// Colours a chunk's skin, which has no UVs.
#ifndef STRATA_H
#define STRATA_H

#include "server/mesh/skin.h"
#include "server/terrain/palette.h"

// Rock takes the `rock` gradient by its height, offset by noise. Ground that faces the open sky
// takes `painted`, which has a colour for each column of the rock. Alpha is how open the sky is.
void strata_colour(const terrain *ground, const palette *colours, const rock *r,
                   const uint8_t (*painted)[3], pd_vec3 origin, skin *out, arena *scratch);

#endif
