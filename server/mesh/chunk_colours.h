// Gives vertex colours to a chunk's mesh, which has no UVs.
#ifndef CHUNK_COLOURS_H
#define CHUNK_COLOURS_H

#include "server/mesh/chunk_mesh.h"
#include "server/terrain/look/palette.h"

// Rock takes the `rock` gradient by its height, offset by noise. Ground that faces the open sky
// takes `painted`, which has a colour for each column of the block. Alpha is how open the sky is.
void chunk_colours_paint(const caves *cave, const palette *colours, const density_block *field,
                         const uint8_t (*painted)[3], pd_vec3 origin, chunk_mesh *out,
                         arena *scratch);

#endif
