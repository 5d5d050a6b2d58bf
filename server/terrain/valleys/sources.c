#include "server/terrain/valleys/sources.h"

#include "server/terrain/valleys/floodplains.h"
#include "server/terrain/valleys/lake_basins.h"

// How far a source strays from the middle of its edge: along it, in its lengths, and towards a
// corner, as a share of the way there. Every later octave inherits the distortion, so only gullies
// stray by FINE_JITTER times as much, which hides the lattice.
constexpr float JITTER_ALONG = 0.06f;
constexpr float JITTER_SIDEWAYS = 0.08f;
constexpr float FINE_JITTER = 3.4f;
// It also goes this share of the way to both corners, which evens out the triangles.
constexpr float EVENING = 0.125f;

constexpr float RISE_JITTER = 0.2f; // as a share of the relief
// On a side that is steeper than its octave's slope, a source cuts this share of the way down to
// that.
constexpr float UNDERCUT = 0.5f;
// It lies at most this far above or below its edge, over the greatest steepness and the octave's
// edge.
constexpr float MAX_STEP = 0.45f;
// Below this share of the greatest steepness, soil creeps and rounds the hills. A source is then
// raised by DOME_RISE of its slope wherever it is, which makes domes in place of cones.
constexpr float ROUNDED_SLOPE = 0.3f;
constexpr float DOME_RISE = 0.28f;
constexpr float HEADROOM = 0.5f; // in reliefs: peaks flatten this far below the planet's highest
constexpr float PULL_TO_GUIDE = 0.35f; // the share of its gap to the layers below that it closes
// In the guide's spacings: finer octaves are pulled less and less.
constexpr float FINEST_PULL = 0.25f;
constexpr float LEAST_SLOPE = 0.1f; // down to its lower end, over the octave's slope

constexpr float PLAIN_SLOPE = 0.0008f;     // of a floodplain towards its river, on average
constexpr float LEAST_PLAIN_SLOPE = 0.25f; // as a share of that
constexpr float APRON_SLOPE = 0.2f; // that it gains towards its edge, over the slope of the hills
// Ground is free of a plain this far outside it: in its widths, or in half edges if that is less.
constexpr float BLUFF_WIDTH = 1.1f;

static float3 stray(const valley_plan *plan, int index, const diamond *d) {
    float jitter = pd_mix(1, FINE_JITTER, plan->octaves[index].fineness);
    float sideways = jitter * JITTER_SIDEWAYS * random_of(d->id, RANDOM_SIDEWAYS);
    float3 across =
        float3_add(float3_scale(d->to_left, pd_clamp(EVENING + sideways, EVENING, MAX_SIDEWAYS)),
                   float3_scale(d->to_right, pd_clamp(EVENING - sideways, EVENING, MAX_SIDEWAYS)));
    return float3_add(
        across, float3_scale(d->along, jitter * JITTER_ALONG * random_of(d->id, RANDOM_ALONG)));
}

// The ground rises from each corner at the octave's slope, and the lowest of those cones counts. So
// two sides meet in a sharp divide, and a side that is already steep enough stays flat.
static float hill_height(const valley_plan *plan, int index, const diamond *d, const node *n,
                         float middle, float slope) {
    const valley_octave *o = &plan->octaves[index];
    float cone = INFINITY;
    for (int k = 0; k < COUNT_OF(d->corners); k++)
        cone = pd_at_most(node_height_from(n, d->corners[k]) + slope * d->distances[k], cone);
    float share = cone > middle ? 1
                                : UNDERCUT * (1 - o->fineness) * (1 - o->fineness) *
                                      pd_at_most(2 * n->texture, 1);
    float furthest = MAX_STEP * plan->steepness * o->edge;
    float finest_slope = n->relief * plan->octaves[plan->last_octave].slope_per_relief;
    float softness =
        o->softness * (1 - pd_smoothstep(finest_slope / (ROUNDED_SLOPE * plan->steepness)));
    float rise = pd_mix(share * (cone - middle), DOME_RISE * slope * o->edge, softness);
    float height = middle + pd_clamp(rise, -furthest, furthest);
    float pull = PULL_TO_GUIDE * o->edge / (o->edge + FINEST_PULL * plan->guide_spacing);
    return pd_mix(height, n->guide - n->relief * o->relief_to_come, pull);
}

node source_between(const valley_plan *plan, int index, diamond *d) {
    float area = plan->octaves[index].area;
    node n = node_in_diamond(plan, index, d, stray(plan, index, d), area);
    n.flow = area * pd_at_most(d->a->flow / d->a->area, d->b->flow / d->b->area);

    float ends[] = {node_height_from(&n, d->a), node_height_from(&n, d->b)};
    float middle = (ends[0] + ends[1]) / 2, random = random_of(n.id, RANDOM_RISE);
    float slope =
        valley_slope(plan, index, node_relief(plan, index, &n) * (1 + RISE_JITTER * random)) *
        pd_clamp((plan->highest - middle) / (HEADROOM * n.relief + FLT_MIN), 0, 1);

    const node *river = floodplain_enter(d, &n);
    float half_edge = d->length / 2;
    float outside = pd_smoothstep(-n.plain /
                                  (BLUFF_WIDTH * pd_at_most(n.plain_width, half_edge) + FLT_MIN)),
          rise = (PLAIN_SLOPE +
                  APRON_SLOPE * slope * (1 - pd_clamp(n.plain / (n.plain_width + FLT_MIN), 0, 1))) *
                 half_edge;
    // A plain rises by half of that from its edge, and stays within that of its river.
    float on_plain =
        pd_clamp(middle + rise / 2, river->bed - rise, river->bed + rise * (1 + random / 2));
    float height = pd_mix(on_plain, hill_height(plan, index, d, &n, middle, slope), outside);
    float least = pd_at_most(ends[0], ends[1]) +
                  pd_mix(LEAST_PLAIN_SLOPE * rise, LEAST_SLOPE * slope * half_edge, outside);
    n.bed = pd_at_least(pd_at_least(height, least), lake_basin_floor(plan, &n));
    return n;
}
