// Inverts the rivers' warp by Newton's method, on ever finer grids so that each start is close.
#include "server/terrain/water/river_centreline.h"

#include "server/terrain/core/probe.h"
#include "server/terrain/water/nearby_reaches.h"
#include "server/terrain/water/rivers_layer.h"

enum { MAX_STEPS = 8, DEPTHS_PER_GRID = 2 };

constexpr double CLOSE_ENOUGH = 0.15; // the largest miss on the last grid, in half widths
constexpr double LONGEST_STEP = 1.5;  // cells of the grid, or of the finest one that bends rivers

// Moves the direction towards where the warp takes it to `goal`. Returns by how many radii it
// missed before the move.
static double step_towards(const terrain *ground, pd_vec3 goal, int depth, pd_vec3 *direction,
                           arena *scratch) {
    const river_network *network = rivers_of(ground);
    size_t mark = scratch->used;
    probe p = probe_locate(ground->shape.mapping, *direction, depth, 0);
    heightfield samples = synthesise_with_channels(ground, probe_window(&p), WANT_WATER, scratch);
    if (samples.finished >> network->warp_channel & 1) { // no river is near this direction
        arena_rewind(scratch, mark);
        return INFINITY;
    }
    float *const *warp = samples.channels + network->warp_channel;
    facet f = probe_facet(&p);
    pd_vec3 from[3], to[3], miss = goal;
    for (int k = 0; k < 3; k++) {
        int at = heightfield_index(&samples, f.corners[k].i, f.corners[k].j);
        from[k] = pd_grid_to_direction(ground->shape.mapping, f.corners[k]);
        to[k] = pd_unit(
            pd_add(from[k], (pd_vec3){warp[WARP_X][at], warp[WARP_Y][at], warp[WARP_Z][at]}));
        miss = pd_along(miss, to[k], -f.weights[k]);
    }
    arena_rewind(scratch, mark);

    // Express the miss in the warped triangle's edges, and move as far along the unwarped ones.
    pd_vec3 u = pd_sub(to[1], to[0]), v = pd_sub(to[2], to[0]);
    double area = pd_dot(pd_cross(u, v), goal);
    double a = pd_dot(pd_cross(miss, v), goal) / area, b = pd_dot(pd_cross(u, miss), goal) / area;
    pd_vec3 move =
        area > 0 ? pd_along(pd_scale(pd_sub(from[1], from[0]), a), pd_sub(from[2], from[0]), b)
                 : miss;
    double longest = LONGEST_STEP * pd_spacing(ground->shape, min_int(depth, network->warp_depth)) /
                     ground->shape.radius;
    *direction = pd_unit(pd_along(*direction, move, fmin(1, longest / pd_length(move))));
    return pd_length(pd_cross(miss, goal));
}

bool river_centreline_locate(const terrain *ground, const reach *r, double fraction,
                             pd_vec3 *direction, arena *scratch) {
    const river_network *network = rivers_of(ground);
    double radius = ground->shape.radius, along = (2 * fraction - 1) * r->half_length * radius;
    pd_vec3 goal = *direction = pd_unit(pd_along(reach_point(r, fraction), r->across,
                                                 reach_meander(r, (float)along).offset / radius));
    double half_width = fminf(r->half_width[0], r->half_width[1]);
    int depth = BASE_DEPTH;
    while (pd_spacing(ground->shape, depth) > half_width && depth < terrain_finest_depth(ground))
        depth++;
    for (int coarse = BASE_DEPTH; coarse <= min_int(depth - 1, network->warp_depth);
         coarse += DEPTHS_PER_GRID)
        for (int step = 0; step < MAX_STEPS; step++)
            if (step_towards(ground, goal, coarse, direction, scratch) * radius <
                pd_spacing(ground->shape, coarse))
                break;
    for (int step = 0; step < MAX_STEPS; step++) {
        pd_vec3 before = *direction;
        if (step_towards(ground, goal, depth, direction, scratch) * ground->shape.radius <
            CLOSE_ENOUGH * half_width) {
            *direction = before;
            return true;
        }
    }
    return false;
}
