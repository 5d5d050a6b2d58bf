// Extracts the surface within a chunk, with normals from the gradient of its density.
#ifndef CHUNK_MESH_H
#define CHUNK_MESH_H

#include "server/mesh/mesh.h"
#include "server/terrain/caves/density_block.h"

// What colouring needs to know of a vertex.
typedef struct {
    float height;
    float cover;    // how far it is under the open ground
    float fraction; // of the way from the first column to the second
    uint16_t columns[2];
} vertex_site;

typedef struct {
    mesh triangles; // the surface's vertices and indices come before those of its skirts
    vertex_site *sites;
} chunk_mesh;

// The block must have a border, and the origin must be a multiple of its grain. Skirts extend into
// the rock as far as the density `skirt`, and 0 means none.
chunk_mesh chunk_mesh_build(const density_block *samples, pd_shape shape, pd_vec3 origin,
                            double skirt, arena *scratch);

#endif
