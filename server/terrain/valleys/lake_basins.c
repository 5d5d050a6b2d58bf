#include "server/terrain/valleys/lake_basins.h"

constexpr float RIM_RADIUS = 1.2f;   // in the lake's radii
constexpr float OUTER_SLOPE = 0.12f; // of the ground beyond the rim, at most
constexpr float RAGGED_SHORE = 2.5f; // how far a node's wobble moves the edge of the bowl inwards
// Away from the trunk, the rim is higher by this share of the lake's depth, to allow for rough
// ground.
constexpr float RIM_MARGIN = 0.02f;

// The square of the distance from a lake's middle, in its radii.
static float distance_squared(const valley_plan *plan, const lake *l, pd_vec3 at) {
    float3 apart = float3_scale(float3_from(pd_sub(at, l->at)), plan->radius / l->radius);
    return float3_dot(apart, apart);
}

static float rim_of(const valley_plan *plan, const node *n) {
    const lake *l = &plan->lakes[n->lake];
    return l->rim + (n->area < plan->octaves[0].area ? RIM_MARGIN * l->depth : 0);
}

void lake_basin_enter(const valley_plan *plan, const diamond *around, node *n) {
    int one = around->a->lake, other = around->b->lake;
    if (one == NO_LAKE || other == NO_LAKE)
        n->lake = max_int(one, other);
    else
        n->lake =
            pd_dot(n->at, plan->lakes[one].at) > pd_dot(n->at, plan->lakes[other].at) ? one : other;
    if (distance_squared(plan, &plan->lakes[n->lake], n->at) <= RIM_RADIUS * RIM_RADIUS)
        n->rim = rim_of(plan, n);
}

float lake_basin_floor(const valley_plan *plan, const node *n) {
    if (n->lake == NO_LAKE)
        return -INFINITY;
    const lake *l = &plan->lakes[n->lake];
    float squared = distance_squared(plan, l, n->at);
    if (n->rim == -INFINITY)
        return rim_of(plan, n) - OUTER_SLOPE * l->radius * (sqrtf(squared) - RIM_RADIUS);
    return n->rim - l->depth * pd_clamp(1 - squared * (1 + RAGGED_SHORE * fabsf(n->wobble)), 0, 1);
}
