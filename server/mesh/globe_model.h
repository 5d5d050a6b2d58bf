// The whole planet as one closed mesh.
#ifndef GLOBE_MODEL_H
#define GLOBE_MODEL_H

#include "server/mesh/mesh.h"
#include "server/mesh/sphere_grids.h"
#include "server/terrain/planet/planet.h"

typedef struct {
    globe_base grid;
    double scale, exaggeration;
    bool water, flat;
    const palette *vertex_colours; // or null
    // Whether normals are the spheroid's, with tangents for a normal map of the relief.
    bool normal_mapped;
} globe_options;

// Returns false if a voxel grid has more than `max_triangles`.
bool globe_model(const planet *world, globe_options options, int max_triangles, model *out,
                 arena *scratch);

// Returns the mean distance, in metres, between this many points spread over the planet.
static inline double globe_spacing(const terrain *ground, int points) {
    return ground->shape.radius * sqrt(4 * PD_PI / points);
}

#endif
