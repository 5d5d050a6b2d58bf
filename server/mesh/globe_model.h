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
    const palette *vertex_colours; // or NULL
    bool
        normal_mapped; // normals are the spheroid's, and there are tangents for a map of the relief
} globe_options;

// False if the voxels of that level have more than `max_triangles`.
bool globe_model(const planet *world, globe_options options, int max_triangles, model *out,
                 arena *scratch);

// The distance between points of which this many cover the planet.
static inline double globe_spacing(const terrain *ground, int points) {
    return ground->shape.radius * sqrt(4 * PD_PI / points);
}

#endif
