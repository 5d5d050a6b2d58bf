// The surface within a chunk, with normals from its field.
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

// The rock has a border, and the origin is a multiple of its grain. `skirt` is the density that
// skirts reach, or 0 for none.
chunk_mesh chunk_mesh_build(const density_block *r, pd_shape shape, pd_vec3 origin, double skirt,
                            arena *scratch);

#endif
