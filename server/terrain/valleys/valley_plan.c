#include "server/terrain/valleys/valley_plan.h"

#include "server/terrain/core/bounds.h"
#include "server/terrain/valleys/trunks.h"

#include <stdatomic.h>

enum { LEAST_OCTAVES = 2, FINEST_GUIDE_DEPTH = GEOGRAPHY_DEPTH + 1 };

constexpr double EDGE_PER_SPACING = 1.075; // in a lattice of equilateral triangles
constexpr double SPACINGS_PER_EDGE = 5;    // at least, on the first grid that carries an octave
// These five are lengths of an octave's edge, in the finest spacing.
constexpr double DEEPEST_EDGE = 2.9; // shorter ones add less relief
constexpr double MASSIF_EDGE = 45;   // longer ones add more
constexpr double GULLY_EDGE = 1.5;   // shorter ones are gullies, which follow the rock's texture
constexpr double SOFT_EDGE = 14;     // shorter ones can be rounded by soil
constexpr double STEEP_EDGE = 1.6;   // longer ones have a lower limit on their slope

// The extra relief of the longest edges, over that of the rest.
constexpr double MASSIF_WEIGHT = 1.8;
constexpr double STEEPEST_GULLY = 1.6; // the limit on the shortest edges' slope, over `steepness`

// These were fitted to the mean heights that the network gives. An octave raises the mean by its
// edge times its slope times MEAN_RISE, less MEAN_OVERLAP of the slope before. That is NET_RISE in
// all, on gentle ground. The sides of the last octave add MEAN_SIDE times their slope.
constexpr float MEAN_RISE = 0.5f;
constexpr float MEAN_OVERLAP = 0.33f;
constexpr double NET_RISE = 0.2855;
constexpr float MEAN_SIDE = 0.12f;

// The highest peak is this many times its relief above the layers below. The range is wider by the
// second share, at each end.
constexpr float PEAK_IN_RELIEFS = 2;
constexpr float RANGE_MARGIN = 0.01f;

constexpr float HARDEST_ROCK = 1.3f; // the greatest relief, over the `depth` setting

// At the default density, a brook starts at this flow, in cubic metres a second.
constexpr double TRICKLE = 0.004;
constexpr double WIDEST_TRICKLE = 0.1;  // half width, in the finest edges, however coarse the grid
constexpr double MAX_RAIN = 40;         // times Earth's
constexpr double CARVED_HALF_WIDTH = 2; // the narrowest water, in spacings of the finest grid

// How much of the relief an octave adds, before the shares of all are made to sum to 1.
static double relief_weight(double size) {
    double ratio = size / DEEPEST_EDGE, power = ratio * ratio;
    return power / (1 + power) * (1 + MASSIF_WEIGHT * size / (MASSIF_EDGE + size));
}

static void plan_octaves(valley_plan *plan, double spacing) {
    double side = plan->geo->graph->spacing * plan->radius, edge = EDGE_PER_SPACING * side;
    spacing = fmin(spacing, ldexp(edge, -LEAST_OCTAVES));
    double weights[MAX_VALLEY_OCTAVES + 1] = {}, total = 0, to_come = 1;
    while (plan->last_octave < MAX_VALLEY_OCTAVES &&
           ldexp(edge, -plan->last_octave) > sqrt(2) * spacing) {
        plan->last_octave++;
        total += weights[plan->last_octave] =
            relief_weight(ldexp(edge, -plan->last_octave) / spacing);
    }
    weights[0] = relief_weight(edge / spacing);
    for (int k = 0; k <= plan->last_octave; k++) {
        to_come -= k > 0 ? weights[k] / total : 0;
        plan->octaves[k] = (valley_octave){
            .edge = (float)ldexp(edge, -k),
            .slope_per_relief = (float)(weights[k] / total / NET_RISE / ldexp(edge, -k)),
            .steepest = (float)(STEEPEST_GULLY * plan->steepness /
                                sqrt(1 + ldexp(edge, -k) / spacing / STEEP_EDGE)),
            .wobble = (float)sqrt(ldexp(1, -k)),
            .fineness = (float)(GULLY_EDGE / (GULLY_EDGE + ldexp(edge, -k) / spacing)),
            .softness = (float)(SOFT_EDGE / (SOFT_EDGE + ldexp(edge, -k) / spacing)),
            .relief_to_come = (float)to_come,
            .area = (float)ldexp(side * side, -2 * k)};
    }
}

// The mean height that is still to come after an octave, over the slope of its sides and its edge.
static float lift_at(const valley_plan *plan, int index, float relief) {
    const valley_octave *o = plan->octaves;
    int last = plan->last_octave;
    float to_come =
        MEAN_SIDE * (valley_slope(plan, last, SIDE_PER_SLOPE * relief) * o[last].edge -
                     valley_slope(plan, index, SIDE_PER_SLOPE * relief) * o[index].edge);
    for (int k = index + 1; k <= last; k++)
        to_come += (MEAN_RISE * valley_slope(plan, k, relief) -
                    MEAN_OVERLAP * valley_slope(plan, k - 1, relief)) *
                   o[k].edge;
    return to_come / (valley_slope(plan, index, relief) * o[index].edge);
}

static void plan_lifts(valley_plan *plan, float depth) {
    const float rugged = 2 * depth;         // a relief at which slopes are near their limit
    const float gentle = 0.001f, steep = 1; // as slopes would be if they had no limit
    for (int k = 0; k <= plan->last_octave; k++) {
        valley_octave *o = &plan->octaves[k];
        float unit = o->steepest / o->slope_per_relief;
        o->steepening =
            valley_slope(plan, plan->last_octave, rugged) / valley_slope(plan, k, rugged);
        o->lift = lift_at(plan, k, gentle * unit);
        o->steep_lift = lift_at(plan, k, steep * unit);
    }
}

// It also starts the range of heights, which must hold the guide as it is interpolated.
static void draw_guide(valley_plan *plan, const terrain *below) {
    int depth = below->remaining[GEOGRAPHY_DEPTH] > 0 ? FINEST_GUIDE_DEPTH : GEOGRAPHY_DEPTH;
    plan->guide = cube_raster_create(depth);
    plan->guide_spacing = (float)pd_spacing(plan->shape, depth);
    plan->lowest = INFINITY;
    plan->highest = -INFINITY;
    arena scratch = arena_create();
    for (int face = 0; face < PD_FACES; face++) {
        window area = cube_raster_window(face, depth);
        heightfield samples = synthesise_unrounded(below, area, &scratch);
        float *values = cube_raster_face(&plan->guide, face);
        for (int k = 0; k < window_samples(area); k++)
            values[k] = (float)samples.height[k];
        bounds extent = bounds_of_window_loosely(below, &samples, window_grow(area, -MAX_MARGIN));
        plan->lowest = pd_at_most((float)extent.min_height, plan->lowest);
        plan->highest = pd_at_least((float)extent.max_height, plan->highest);
        arena_rewind(&scratch, 0);
    }
    arena_destroy(&scratch);
}

// The default density starts brooks at a trickle. Doubling it starts them at a sixteenth of that.
static double least_flow(const terrain *below, double density) {
    double sparseness = DEFAULT_RIVER_DENSITY / density;
    return isnan(below->sea_level)
               ? INFINITY
               : TRICKLE * (sparseness * sparseness) * (sparseness * sparseness);
}

// No trunk is lower than the range, and peaks flatten as they near its top.
static void plan_range(valley_plan *plan) {
    for (int r = 0; r < plan->geo->graph->count; r++) {
        const trunk *t = &plan->trunks[r];
        plan->lowest = pd_at_most(t->bed - t->relief, plan->lowest);
        plan->highest =
            pd_at_least(plan->geo->height[r] + PEAK_IN_RELIEFS * t->relief, plan->highest);
    }
    float margin = RANGE_MARGIN * (plan->highest - plan->lowest);
    plan->lowest -= margin;
    plan->highest += margin;
}

void valley_plan_create(valley_plan *plan, const valley_settings *given,
                        const layer_context *context) {
    static atomic_uint_least64_t plans_made;
    const terrain *below = context->below;
    double finest_spacing = pd_spacing(below->shape, terrain_finest_depth(below));
    *plan = (valley_plan){
        .serial = ++plans_made,
        .seed = context->seed,
        .shape = below->shape,
        .radius = (float)below->shape.radius,
        .steepness = (float)given->steepness,
        .greatest_relief = HARDEST_ROCK * (float)given->depth,
        .sea_level = isnan(below->sea_level) ? -INFINITY : (float)below->sea_level,
        .water = *context->water,
        .half_width_per_root_flow = (float)(context->water->width * WIDTH_PER_ROOT_FLOW / 2),
        .rain = (float)fmin(1 / relief_scale(below->shape), MAX_RAIN),
        .least_flow = (float)least_flow(below, context->water->density),
        .geo = context->geography};
    plan_octaves(plan, given->spacing);
    plan_lifts(plan, pd_at_least((float)given->depth, 1));
    plan->least_half_width = (float)fmin(CARVED_HALF_WIDTH * finest_spacing,
                                         WIDEST_TRICKLE * plan->octaves[plan->last_octave].edge);
    while (SPACINGS_PER_EDGE * pd_spacing(plan->shape, plan->trunk_depth) > plan->octaves[0].edge)
        plan->trunk_depth++;
    draw_guide(plan, below);
    trunks_trace(plan, below, given->depth);
    plan_range(plan);
}

void valley_plan_destroy(valley_plan *plan) {
    deallocate(plan->trunks);
    deallocate(plan->lakes);
    deallocate(plan->guide.values);
}
