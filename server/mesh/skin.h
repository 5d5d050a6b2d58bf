// The surface within a chunk, with normals from its field.
#ifndef SKIN_H
#define SKIN_H

#include "server/mesh/mesh.h"
#include "server/terrain/rock.h"

// What colouring needs to know of a vertex.
typedef struct {
    float height;
    float cover;    // how far it is under the open ground
    float fraction; // of the way from the first column to the second
    uint16_t columns[2];
} skin_site;

typedef struct {
    mesh triangles; // the surface's vertices and indices come before those of its skirts
    skin_site *sites;
} skin;

// The rock has a border, and the origin is a multiple of its grain. `skirt` is the density that
// skirts reach, or 0 for none.
skin skin_rock(const rock *r, pd_shape shape, pd_vec3 origin, double skirt, arena *scratch);

#endif
