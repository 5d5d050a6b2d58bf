// Rays against the triangles of one level's surface.
#ifndef RAYCAST_H
#define RAYCAST_H

#include "server/terrain/caves/density_block.h"
#include "server/terrain/planet/planet.h"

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
    const planet *world;
    int depth;
    ancestor_cache *cache;
    arena *scratch;
} raycaster;

raycaster raycaster_begin(const planet *world, int level, arena *scratch);

// On a planet with caves, this is raycast_caves.
ray_hit raycast(const raycaster *caster, ray r);

// Against the triangles of the chunks that are two levels finer than `level`.
ray_hit raycast_caves(const caves *cave, int level, ray r, arena *scratch);

// The height of the topmost of those under a direction.
double raycast_top(const caves *cave, int level, pd_vec3 direction, arena *scratch);

// The corners are relative to the ray's origin. Only the counter-clockwise side counts.
void ray_hit_triangle(pd_vec3 direction, pd_vec3 a, pd_vec3 b, pd_vec3 c, ray_hit *nearest);

// The same for all the triangles of a block of densities, from one side.
void ray_hit_density_block(ray path, const density_block *r, bool from_inside, ray_hit *nearest,
                           arena *scratch);

// Takes the box that a ray enters first off a list, or returns -1 if none is within the limit.
int ray_next_box(double *entries, int count, double limit);

#endif
