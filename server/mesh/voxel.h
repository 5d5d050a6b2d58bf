// A chunk's mesh, and its densities.
#ifndef VOXEL_H
#define VOXEL_H

#include "common/chunk.h"
#include "server/mesh/grid.h"

// Either part may have no vertices. A position plus the origin is exact, so chunks weld.
model voxel_model(const terrain *ground, pd_chunk chunk, grid_options options, arena *scratch);

// PD_MIXED unless bounds alone show that the chunk has no surface.
pd_content voxel_content(const terrain *ground, pd_chunk chunk, arena *scratch);

// Fills PD_CHUNK_SAMPLES densities, if the result is PD_MIXED.
pd_content voxel_densities(const terrain *ground, pd_chunk chunk, float *density, arena *scratch);

#endif
