// Puts water in the rivers that a grid can carve, and colour on those that it cannot.
#include "server/terrain/water/nearby_reaches.h"

constexpr float WATER_EDGE = 1.3f;   // half widths from the middle, which is under the bank
constexpr float MIN_RESOLVED = 0.5f; // the channel_resolved above which a channel holds water

// A thin river's strength is this times its half width in spacings, to the power of 3/8.
constexpr float THIN_RIVER_BOOST = 2.3f;
// Half widths from the middle, within which it has that full strength.
constexpr float THIN_RIVER_CORE = 0.6f;
// Spacings in its half width, beyond which it gives way to the water.
constexpr float THIN_RIVER_LIMIT = 1.6f;

// Where reaches overlap, the water takes the lowest of their levels.
PD_KERNEL(lower_water, (const nearby_reaches *b, const reach *from, double *level),
          (b, from, level)) {
    reach r = *from;
    float looped = loops_resolved(from, b->spacing);
    double radius = b->radius;
    float spacing = b->spacing;
    int count = b->count;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        reach_position at =
            reach_position_of(&r, radius, spacing, looped, (pd_vec3){b->x[k], b->y[k], b->z[k]});
        float edge = channel_resolved(at.half_width, spacing) > MIN_RESOLVED
                         ? WATER_EDGE * at.half_width
                         : -1;
        double here = at.level + (at.distance < edge ? 0 : INFINITY);
        level[k] = here < level[k] ? here : level[k];
    }
}

// A river that is narrower than a sample is drawn stronger than its true share, or none would show
// from high up. A river of any width gives its flow to the samples on its line.
PD_KERNEL(mark_river, (const nearby_reaches *b, const reach *from), (b, from)) {
    reach r = *from;
    float looped = loops_resolved(from, b->spacing);
    double radius = b->radius;
    float spacing = b->spacing, *river = b->samples->about.river + b->start,
          *flow = b->samples->about.flow + b->start;
    int count = b->count;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        reach_position at =
            reach_position_of(&r, radius, spacing, looped, (pd_vec3){b->x[k], b->y[k], b->z[k]});
        float root = sqrtf(sqrtf(at.half_width / spacing));
        float strength = pd_clamp(THIN_RIVER_BOOST * root * sqrtf(root), 0, 1);
        float line = 1 - pd_smoothstep((at.distance - THIN_RIVER_CORE * at.half_width) / spacing);
        float unseen = 1 - pd_smoothstep(at.half_width / spacing - THIN_RIVER_LIMIT);
        river[k] = pd_clamp(strength * line * unseen, river[k], 1);
        float here = at.distance < at.half_width + spacing / 2 ? r.flow : 0;
        flow[k] = pd_at_least(here, flow[k]);
    }
}

void channel_fill(const nearby_reaches *b) {
    double level[BLOCK], *water = b->samples->about.water + b->start;
    for (int k = 0; k < b->count; k++)
        level[k] = INFINITY;
    for (int k = 0; k < b->near_count; k++) {
        lower_water(b, b->near[k], level);
        if (b->samples->wanted == WANT_LOOK)
            mark_river(b, b->near[k]);
    }
    for (int k = 0; k < b->count; k++)
        water[k] = level[k] < INFINITY ? level[k] : water[k];
}
