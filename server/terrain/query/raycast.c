// Descends into the boxes that a ray crosses, nearest first, down to blocks of triangles.
#include "server/terrain/query/raycast.h"

#include "server/terrain/core/probe.h"
#include "server/terrain/planet/tile_bounds.h"

// Smaller blocks cost less to refine, but have looser boxes.
enum { DETAIL = 3, SIDE = (1 << DETAIL) + 1 };

// Triangles overlap by this fraction, so that no ray slips between two of them.
constexpr double OVERLAP = 1e-6;

raycaster raycaster_begin(const planet *world, int level, arena *scratch) {
    return (raycaster){
        .world = world,
        .depth = level + PD_TILE_DEPTH,
        .cache = ancestor_cache_create(&world->ground, SIDE + 2 * MAX_MARGIN, WANT_HEIGHT, scratch),
        .scratch = scratch};
}

void ray_hit_triangle(pd_vec3 direction, pd_vec3 a, pd_vec3 b, pd_vec3 c, ray_hit *nearest) {
    pd_vec3 ab = pd_sub(b, a), ac = pd_sub(c, a), normal = pd_cross(ab, ac);
    double facing = pd_dot(direction, normal);
    if (facing >= 0)
        return;
    pd_vec3 across = pd_cross(direction, a);
    double u = -pd_dot(across, ac) / facing, v = pd_dot(across, ab) / facing;
    double distance = pd_dot(a, normal) / facing;
    if (u >= -OVERLAP && v >= -OVERLAP && u + v <= 1 + OVERLAP && distance >= 0 &&
        distance <= nearest->distance)
        *nearest = (ray_hit){distance, pd_unit(normal)};
}

int ray_next_box(double *entries, int count, double limit) {
    int next = -1;
    for (int k = 0; k < count; k++)
        if (entries[k] < INFINITY && entries[k] <= limit &&
            (next < 0 || entries[k] < entries[next]))
            next = k;
    if (next >= 0)
        entries[next] = INFINITY;
    return next;
}

static void hit_block(const raycaster *caster, ray r, pd_tile tile, ray_hit *nearest) {
    size_t mark = caster->scratch->used;
    heightfield samples = ancestor_cache_finish(caster->cache, window_of_tile(tile, DETAIL),
                                                GOAL_ROUNDED_WITHOUT_CHANNELS);
    pd_shape shape = caster->world->ground.shape;
    window_axes axes = window_prepare_axes(samples.area, shape.mapping, caster->scratch);
    vectors points = vectors_take(SIDE * SIDE, caster->scratch);
    window_directions(&axes, 0, SIDE, points);
    for (int k = 0; k < SIDE * SIDE; k++) {
        pd_vec3 position =
            pd_geodetic_to_position(shape, vectors_get(points, k), samples.height[k]);
        vectors_set(points, k, pd_sub(position, r.origin));
    }
    for (int k = 0; k < SIDE * (SIDE - 1); k += k % SIDE == SIDE - 2 ? 2 : 1) {
        pd_vec3 first = vectors_get(points, k), last = vectors_get(points, k + SIDE + 1);
        ray_hit_triangle(r.direction, first, vectors_get(points, k + SIDE), last, nearest);
        ray_hit_triangle(r.direction, first, last, vectors_get(points, k + 1), nearest);
    }
    arena_rewind(caster->scratch, mark);
}

// `parent` is null for the six faces.
static void hit_children(const raycaster *caster, ray r, const pd_tile *parent, ray_hit *nearest) {
    int count = parent ? 4 : PD_FACES;
    pd_tile tiles[PD_FACES];
    double entries[PD_FACES];
    for (int k = 0; k < count; k++) {
        tiles[k] = parent ? pd_tile_child(*parent, k) : (pd_tile){k};
        bounds extent = tile_ground_estimate(caster->world, tiles[k], DETAIL, caster->cache);
        pd_box box = pd_tile_box(caster->world->ground.shape, tiles[k], extent.min_height,
                                 extent.max_height);
        entries[k] = pd_box_entry(&box, r.origin, r.direction);
    }
    for (int next; (next = ray_next_box(entries, count, nearest->distance)) >= 0;) {
        if (tiles[next].level + DETAIL == caster->depth)
            hit_block(caster, r, tiles[next], nearest);
        else
            hit_children(caster, r, &tiles[next], nearest);
    }
}

ray_hit raycast(const raycaster *caster, ray r) {
    if (caster->world->caves)
        return raycast_caves(caster->world->caves, caster->depth - PD_TILE_DEPTH, r,
                             caster->scratch);
    pd_geodetic start = pd_position_to_geodetic(caster->world->ground.shape, r.origin);
    if (start.height <= caster->world->max_height) {
        contact below =
            probe_ground(&caster->world->ground, start.direction, caster->depth, caster->scratch);
        if (start.height <= below.height)
            return (ray_hit){0, below.normal};
    }
    ray_hit nearest = {r.max_distance};
    hit_children(caster, r, nullptr, &nearest);
    return pd_length(nearest.normal) > 0 ? nearest : (ray_hit){INFINITY};
}
