#include "server/terrain/valleys/streams.h"

#include "server/terrain/valleys/floodplains.h"
#include "server/terrain/valleys/lake_basins.h"

// A stream wanders by up to this share of its length, on level ground and on steep.
constexpr float LOWLAND_BEND = 0.15f;
constexpr float STEEP_BEND = 0.12f;
constexpr float STEEP_GRADIENT = 0.08f;
// A stream winds if it drains more than this many of its octave's sources.
constexpr float WINDING_AREA = 8;
constexpr float WINDING_BEND = 0.11f; // more, to either side in turn, round the spurs
// On level ground, pieces of up to LONGEST_LOOP half widths loop to either side in turn instead.
constexpr float LONGEST_LOOP = 70;
constexpr float LOOP_BEND = 0.22f;
constexpr float LOOP_ROOM = 0.5f; // the floor that they need to each side, in their lengths
constexpr float LOOP_JITTER = 1.1f;
// Both fade out as a piece shortens from the first of these to the second.
constexpr float MEANDER_HALF_WIDTHS = 14;
constexpr float STRAIGHT_HALF_WIDTHS = 6;

constexpr float PROFILE_JITTER = 0.06f; // of the share of a stream's fall that its lower half has
constexpr float FLOOR_JITTER = 0.35f;   // of the width of its floor
// On a plain that is this many times as wide as its own, a stream spreads a fan. At the river, that
// has FAN_TOE of the slope that it would have otherwise.
constexpr float LARGER_PLAIN = 2.5f;
constexpr float FAN_TOE = 0.1f;

// A source's stream drains this many times as much by the time it meets an older one.
constexpr float GROWTH_TO_MOUTH = 2.5f;

static float3 heading_between(pd_vec3 from, pd_vec3 to) {
    return float3_unit(float3_from(pd_sub(to, from)));
}

static float3 heading_through(const valley_plan *plan, int region) {
    const trunk *t = &plan->trunks[region];
    pd_vec3 from = t->main_stem == DRAINS_NOWHERE ? t->at : plan->trunks[t->main_stem].at;
    pd_vec3 to = t->receiver == DRAINS_NOWHERE ? t->at : plan->trunks[t->receiver].at;
    return heading_between(from, to);
}

// A main stem passes smoothly through a region, and a tributary arrives straight. Other trunks join
// only at the lower end, so before that it grows by one region.
stream stream_of_trunk(const valley_plan *plan, const node *upper, const node *lower) {
    bool is_main = plan->trunks[lower->region].main_stem == upper->region;
    float growth = 1 + plan->octaves[0].area / upper->area;
    return (stream){.upper = upper,
                    .lower = lower,
                    .heading = {heading_through(plan, upper->region),
                                is_main ? heading_through(plan, lower->region)
                                        : heading_between(upper->at, lower->at)},
                    .area = {upper->area, growth * upper->area},
                    .flow = {upper->flow, pd_clamp(lower->flow, upper->flow, growth * upper->flow)},
                    .stretch = upper->stretch,
                    .wide_from = NEVER_WIDE};
}

stream stream_from_source(const node *source, const node *receiver) {
    float3 heading = heading_between(source->at, receiver->at);
    float growth = receiver->area > source->area ? GROWTH_TO_MOUTH : 1;
    float arriving = pd_at_most(growth * source->flow, receiver->flow);
    return (stream){.upper = source,
                    .lower = receiver,
                    .heading = {heading, heading},
                    .area = {source->area, growth * source->area},
                    .flow = {pd_at_most(source->flow, arriving), arriving},
                    .gradient = source->gradient,
                    .stretch = source->stretch,
                    .wide_from = NEVER_WIDE};
}

// This and the next are the position and the derivative of a cubic Hermite curve at its middle.
float stream_curve(stream_chord c) {
    return c.length * (float3_dot(c.heading[0], c.left) - float3_dot(c.heading[1], c.left)) / 8;
}

float3 stream_middle_heading(const float3 heading[2], float3 along) {
    return float3_unit(float3_add(float3_scale(along, 1.5f),
                                  float3_scale(float3_add(heading[0], heading[1]), -0.25f)));
}

float stream_wander(const valley_plan *plan, stream_chord c) {
    float in_half_widths = c.half_width > 0 ? c.length / c.half_width : INFINITY;
    float freedom = pd_smoothstep((in_half_widths - STRAIGHT_HALF_WIDTHS) /
                                  (MEANDER_HALF_WIDTHS - STRAIGHT_HALF_WIDTHS));
    float level = STEEP_GRADIENT / (STEEP_GRADIENT + c.gradient);
    float looping = level * level * (1 - pd_smoothstep(2 * in_half_widths / LONGEST_LOOP - 1));
    looping *= pd_clamp(c.plain / (LOOP_ROOM * c.length), 0, 1);
    float bend = pd_mix(pd_mix(STEEP_BEND, LOWLAND_BEND, level) * c.random +
                            WINDING_BEND * c.winding * (c.turn + c.random),
                        LOOP_BEND * (c.turn + LOOP_JITTER * c.random), looping);
    return c.length * (float)plan->water.meander * freedom * bend;
}

// A stream is steeper where it drains less, and a fan flattens towards its river.
static void set_bed(const valley_plan *plan, const stream *whole, const diamond *d, float gradient,
                    node *n) {
    floodplain_enter(d, n);
    float own_plain = floodplain_width(plan, n->area, n->flow, gradient, n->relief) *
                      (1 + FLOOR_JITTER * random_of(n->id, RANDOM_ALONG));
    float growth = whole->area[1] / whole->area[0];
    float lower_share = 1 / (1 + sqrtf(growth)) + PROFILE_JITTER * random_of(n->id, RANDOM_RISE);
    if (whole->wide_from != NEVER_WIDE) {
        lower_share = 0.5f; // as its water has it
    } else if (n->plain > 0 && d->b->plain > n->plain &&
               n->plain_width > LARGER_PLAIN * own_plain) {
        float up_the_fan = 1 - n->plain / n->plain_width;
        lower_share *= pd_mix(FAN_TOE, 1, up_the_fan * up_the_fan);
    }
    float bed = pd_mix(node_height_from(n, d->b), node_height_from(n, d->a), lower_share);
    n->bed =
        pd_at_least(bed, pd_at_most(lake_basin_floor(plan, n), pd_at_least(d->a->rim, d->a->bed)));
    if (n->bed > plan->sea_level && own_plain > n->plain)
        n->plain = n->plain_width = own_plain;
}

void stream_split(const valley_plan *plan, int index, const stream *whole, diamond *d, node *middle,
                  stream halves[2]) {
    float length = d->length, flow = (whole->flow[0] + whole->flow[1]) / 2;
    float3 along = float3_scale(d->along, 1 / length),
           left = float3_cross(float3_from(d->a->at), along);
    stream_chord bending = {
        .heading = whole->heading,
        .left = left,
        .length = length,
        .half_width = valley_half_width(plan, flow),
        .gradient = fabsf(d->a->bed - d->b->bed) / length,
        .turn = whole->turn,
        .winding =
            plan->octaves[index].softness *
            (1 - sqrtf(pd_at_most(WINDING_AREA * plan->octaves[index].area / whole->area[0], 1))),
        .plain = (d->a->plain + d->b->plain) / 2,
        .random = random_of(d->id, RANDOM_SIDEWAYS)};
    float bend = stream_curve(bending), furthest = MAX_WATER_BEND * plan->octaves[index - 1].edge;
    if (whole->wide_from == NEVER_WIDE)
        bend = pd_clamp(bend + stream_wander(plan, bending),
                        MAX_SIDEWAYS * float3_dot(d->to_right, left),
                        MAX_SIDEWAYS * float3_dot(d->to_left, left));
    else
        bend = pd_clamp(bend, -furthest, furthest);
    *middle = node_in_diamond(plan, index, d, float3_scale(left, bend),
                              (whole->area[0] + whole->area[1]) / 2);
    middle->flow = flow;
    middle->cliff_top = d->a->cliff_top;
    set_bed(plan, whole, d, bending.gradient, middle);

    float3 heading = stream_middle_heading(whole->heading, along);
    for (int k = 0; k < 2; k++) {
        stream *half = &halves[k];
        *half = (stream){.upper = k ? middle : d->a,
                         .lower = k ? d->b : middle,
                         .heading = {heading, heading},
                         .area = {middle->area, middle->area},
                         .flow = {flow, flow},
                         .gradient = middle->gradient,
                         .stretch = middle->stretch,
                         .turn = k ? -1.0f : 1.0f,
                         .wide_from = whole->wide_from};
        half->heading[k] = whole->heading[k];
        half->area[k] = whole->area[k];
        half->flow[k] = whole->flow[k];
        if (half->wide_from == NEVER_WIDE &&
            valley_half_width(plan, half->flow[1]) > WIDE_IN_EDGES * plan->octaves[index].edge)
            half->wide_from = index;
    }
}
