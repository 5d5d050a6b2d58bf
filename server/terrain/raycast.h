// Rays against the triangles of one level's surface.
#ifndef RAYCAST_H
#define RAYCAST_H

#include "server/terrain/descent.h"

typedef struct {
    pd_vec3 origin, direction; // the direction is a unit vector
    double max_distance;
} ray;

typedef struct {
    double distance; // INFINITY for a miss, and 0 from under the ground
    pd_vec3 normal;
} ray_hit;

// Rays cast one after another share the samples that lie along both.
typedef struct {
    const terrain *ground;
    int depth;
    descent *tree;
    arena *scratch;
} raycaster;

raycaster raycaster_begin(const terrain *ground, int level, arena *scratch);

ray_hit raycast(const raycaster *caster, ray r);

#endif
