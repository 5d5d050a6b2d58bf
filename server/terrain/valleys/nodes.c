#include "server/terrain/valleys/nodes.h"

#include "server/terrain/core/probe.h"
#include "server/terrain/valleys/floodplains.h"
#include "server/terrain/valleys/lake_basins.h"

// Each octave varies the hardness of the rock, and so the relief, by up to this share. Those whose
// edges are shorter than the second, in metres, vary it less and less.
constexpr float HARDNESS_JITTER = 0.45f;
constexpr float FINEST_HARDNESS = 1800;

constexpr float TEXTURE_JITTER = 2.1f; // over that of the relief

// A sliver of a diamond would give any gradient at all, so the sine of the angle between its
// diagonals counts as at least this.
constexpr float LEAST_SINE = 0.6f;

node node_of_trunk(const valley_plan *plan, int region) {
    const trunk *t = &plan->trunks[region];
    float plain = floodplain_of_trunk(plan, t);
    return (node){.at = t->at,
                  .id = id_between(plan->seed, (uint64_t)region),
                  .bed = t->bed,
                  .guide = plan->geo->height[region],
                  .relief = t->relief,
                  .texture = t->texture,
                  .cliff_top = t->cliff_top,
                  .area = t->area,
                  .flow = t->flow,
                  .stretch = t->stretch,
                  .plain = plain,
                  .plain_width = plain,
                  .lake = t->lake,
                  .rim = t->lake == NO_LAKE ? -INFINITY : plan->lakes[t->lake].rim,
                  .region = region};
}

static float guide_at(const valley_plan *plan, pd_vec3 at) {
    probe p = probe_locate(plan->shape.mapping, at, plan->guide.depth, 0);
    const float *top = cube_raster_row(&plan->guide, probe_window(&p), 0);
    const float *bottom = cube_raster_row(&plan->guide, probe_window(&p), 1);
    return pd_mix(pd_mix(top[0], top[1], p.right), pd_mix(bottom[0], bottom[1], p.right), p.down);
}

// Weights the ends of an edge and the corners beside it as Loop's subdivision does.
#define SMOOTH_MIDDLE(d, field)                                                                    \
    (0.375f * ((d)->a->field + (d)->b->field) + 0.125f * ((d)->left->field + (d)->right->field))

static float3 metres_between(const valley_plan *plan, pd_vec3 from, const node *to) {
    return float3_scale(float3_from(pd_sub(to->at, from)), plan->radius);
}

diamond diamond_of(const valley_plan *plan, const node *a, const node *b, const node *left,
                   const node *right) {
    pd_vec3 middle = pd_scale(pd_add(a->at, b->at), 0.5);
    float3 along = metres_between(plan, a->at, b);
    return (diamond){.corners = {a, b, left, right},
                     .id = id_between(a->id, b->id),
                     .along = along,
                     .to_left = metres_between(plan, middle, left),
                     .to_right = metres_between(plan, middle, right),
                     .length = float3_length(along)};
}

static float3 gradient_of(const diamond *d) {
    float3 up = float3_from(d->a->at), across = float3_sub(d->to_left, d->to_right);
    float3 turned_along = float3_cross(up, d->along), turned_across = float3_cross(across, up);
    float3 sum = float3_add(float3_scale(turned_across, d->b->bed - d->a->bed),
                            float3_scale(turned_along, d->left->bed - d->right->bed));
    float least = LEAST_SINE * d->length * float3_length(across);
    return float3_scale(sum, 1 / pd_at_least(float3_dot(turned_along, across), least));
}

// The square of the longer of the two edges that meet at a corner beside the diamond's own.
static float longer_side_squared(const diamond *d, float3 to_corner) {
    return float3_dot(to_corner, to_corner) + d->length * d->length / 4 +
           fabsf(float3_dot(to_corner, d->along));
}

// The edges around a new node will be about half as long as those of its diamond.
static float stretch_of(const valley_plan *plan, int index, const diamond *d) {
    float side =
        sqrtf(pd_at_least(longer_side_squared(d, d->to_left), longer_side_squared(d, d->to_right)));
    float limit =
        pd_at_most(STRETCH_GROWTH * pd_at_least(d->a->stretch, d->b->stretch), MAX_STRETCH);
    return pd_clamp(pd_at_least(side, d->length) / plan->octaves[index - 1].edge, 1, limit);
}

node node_in_diamond(const valley_plan *plan, int index, diamond *d, float3 offset, float area) {
    const valley_octave *o = &plan->octaves[index];
    uint64_t id = d->id;
    float furthest = MAX_STRAY_IN_EDGES * o->edge, squared = float3_dot(offset, offset);
    if (squared > furthest * furthest)
        offset = float3_scale(offset, furthest / sqrtf(squared));
    pd_vec3 at = pd_unit(pd_along(pd_scale(pd_add(d->a->at, d->b->at), 0.5 * plan->radius),
                                  float3_to_vec3(offset), 1));
    float3 to_corners[] = {float3_scale(d->along, -0.5f), float3_scale(d->along, 0.5f), d->to_left,
                           d->to_right};
    for (int k = 0; k < COUNT_OF(to_corners); k++)
        d->distances[k] = float3_length(float3_sub(to_corners[k], offset));
    bool guide_has_more = 2 * o->edge > plan->guide_spacing;
    float jitter = HARDNESS_JITTER * o->edge / (o->edge + FINEST_HARDNESS);
    float relief = SMOOTH_MIDDLE(d, relief) * (1 + jitter * random_of(id, RANDOM_HARDNESS));
    node n = {.at = at,
              .id = id,
              .guide = guide_has_more ? guide_at(plan, at) : SMOOTH_MIDDLE(d, guide),
              .relief = pd_at_most(relief, plan->greatest_relief),
              .texture = SMOOTH_MIDDLE(d, texture) *
                         (1 - TEXTURE_JITTER * jitter * random_of(id, RANDOM_RISE)),
              .cliff_top = (d->a->bed < d->b->bed ? d->a : d->b)->cliff_top,
              .area = area,
              .gradient = gradient_of(d),
              .stretch = stretch_of(plan, index, d),
              .lake = NO_LAKE,
              .rim = -INFINITY,
              .wobble =
                  (d->a->wobble + d->b->wobble) / 2 + o->wobble * random_of(id, RANDOM_ALONG)};
    if (d->a->lake != NO_LAKE || d->b->lake != NO_LAKE)
        lake_basin_enter(plan, d, &n);
    return n;
}
