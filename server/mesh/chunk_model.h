// Builds a voxel chunk's model, or samples its densities.
#ifndef CHUNK_MODEL_H
#define CHUNK_MODEL_H

#include "common/chunk.h"
#include "server/mesh/tile_model.h"

// Ground or water may have no vertices. A position plus the origin is exact, so neighbouring chunks
// can be welded.
model chunk_model(const caves *cave, pd_chunk chunk, mesh_options options, arena *scratch);

// Returns PD_MIXED unless bounds alone show that the chunk has no surface.
pd_content voxel_content(const caves *cave, pd_chunk chunk, arena *scratch);

// Fills PD_CHUNK_SAMPLES densities, if the result is PD_MIXED.
pd_content voxel_densities(const caves *cave, pd_chunk chunk, float *density, arena *scratch);

#endif
