#include "server/terrain/valleys/valley_depths.h"

#include "server/terrain/valleys/stream_pieces.h"
#include "server/terrain/valleys/weathering.h"

// A depth that follows the network moves the ground by at most the least of these three: so many
// spacings on the steepest ground, so many of its octave's rises, and so many times the relief.
constexpr float LIMIT_IN_SPACINGS = 3.3f;
constexpr float LIMIT_IN_RISES = 2;
constexpr float LIMIT_IN_RELIEFS = 1.2f;
// The last has more room, since nothing makes up for what it holds back.
constexpr float LAST_LIMIT_IN_SPACINGS = 4.5f;
// Carving may always move it by this many spacings, or by the depth of the deepest channel.
constexpr float CARVE_LIMIT = 0.55f;

constexpr float SPACINGS_PER_NARROWEST = 3; // in its half width, on the last grid that is carved
// The amplitude of the noise that stands in for the trunks.
constexpr double RANGE_IN_RELIEFS = 0.35;

static depth_limit limit_at(const valley_plan *plan, const valley_depths *depths, int depth) {
    valley_scale scale = valley_scale_of(plan, depth);
    float deepest_channel = (1 + FREEBOARD) * channel_depth(valley_half_width(plan, FLT_MAX));
    depth_limit l = {.per_relief = LIMIT_IN_RELIEFS,
                     .least = pd_at_most(CARVE_LIMIT * scale.spacing, deepest_channel),
                     .greatest = INFINITY};
    if (depth > depths->first) {
        float rise = scale.edge * plan->octaves[scale.octave].slope_per_relief;
        l.per_relief = pd_at_most(LIMIT_IN_RISES * rise, LIMIT_IN_RELIEFS);
        l.greatest = (depth == depths->last ? LAST_LIMIT_IN_SPACINGS : LIMIT_IN_SPACINGS) *
                     scale.spacing * plan->steepness;
    }
    l.greatest =
        pd_at_least(pd_at_most(l.per_relief * depths->greatest_relief, l.greatest), l.least);
    return l;
}

// Just over the shortest that a depth can carry, so that it is that depth's octave.
static double wavelength_at(const valley_plan *plan, int depth) {
    const double just_over = 1.01;
    return just_over * SPACINGS_PER_CELL * pd_spacing(plan->shape, depth);
}

valley_depths valley_depths_plan(const valley_plan *plan, float greatest_relief, int finest) {
    valley_depths depths = {.first = max_int(plan->guide.depth, plan->trunk_depth),
                            .finest = finest,
                            .greatest_relief = greatest_relief};
    // The depth after the last octave's own follows its streams' curves.
    depths.last = depths.last_carved =
        max_int(depths.first, plan->trunk_depth + plan->last_octave + 1);
    float narrowest = valley_half_width(plan, 2 * plan->least_flow);
    while (depths.last_carved < finest && narrowest > 0 &&
           SPACINGS_PER_NARROWEST * pd_spacing(plan->shape, depths.last_carved) > narrowest)
        depths.last_carved++;
    for (int depth = depths.first; depth <= MAX_DEPTH; depth++)
        depths.limits[depth] = limit_at(plan, &depths, depth);

    spectrum ranges = {.wavelength = wavelength_at(plan, plan->guide.depth + 1),
                       .amplitude = RANGE_IN_RELIEFS,
                       .gain = 0.5};
    octaves_plan(&depths.ranges, ranges, SPACINGS_PER_CELL, plan->shape,
                 min_int(depths.first - 1, finest), random_branch(plan->seed, "ranges"));
    double longest = wavelength_at(plan, max_int(depths.last - 1, depths.first));
    octaves_plan(&depths.roughness,
                 (spectrum){.wavelength = longest, .amplitude = longest, .gain = 0.5},
                 SPACINGS_PER_CELL, plan->shape, finest, random_branch(plan->seed, "roughness"));
    return depths;
}

double valley_depths_displacement(const valley_depths *depths, int depth, worst_case here) {
    double sum = octaves_amplitude(&depths->ranges, depth) *
                 pd_clamp(here.relief, 0, depths->greatest_relief);
    for (int k = depths->roughness.first[depth]; k < depths->roughness.first[depth + 1]; k++) {
        float wavelength = depths->roughness.at[k].amplitude;
        sum += wavelength * weathering_roughness(wavelength, here.ruggedness);
    }
    if (valley_depths_follow_network(depths, depth))
        return sum + depth_limit_for(depths->limits[depth], here.relief);
    bool is_carved = here.has_water && depth > depths->last && depth <= depths->last_carved;
    return sum + (is_carved ? depths->limits[depth].least : 0);
}
