// A chunk's skirts. They are the solid parts of its six faces that lie near the surface, so they
// close any gap to a chunk of another level, and never stand out into the air.
#ifndef CHUNK_SKIRTS_H
#define CHUNK_SKIRTS_H

#include "common/isosurface.h"

// Covers the cells of each face that have a density below `limit`. The vertices that it adds are
// crossings from a sample to itself.
void chunk_skirts_add(const pd_field *field, float limit, pd_isosurface *mesh);

#endif
