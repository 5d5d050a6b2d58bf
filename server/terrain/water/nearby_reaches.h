// Samples near rivers, and where each lies relative to a reach.
#ifndef NEARBY_REACHES_H
#define NEARBY_REACHES_H

#include "server/terrain/water/drainage.h"

enum { WARP_X, WARP_Y, WARP_Z, WARP_CHANNELS };
enum { BLOCK = 8 * PD_LANES, MAX_NEAR = 256 };

// A reach shapes the ground for this many spacings beyond its banks.
constexpr float PULL_SPACINGS = 2.2f;

// A block of a strip's samples that lie close together, and the reaches near them.
typedef struct {
    const river_network *network;
    const strip *samples;
    int start, count;
    double radius;                       // of the planet, in metres
    float spacing;                       // of the grid, in metres
    double x[BLOCK], y[BLOCK], z[BLOCK]; // displaced by the warp
    double range; // from the middle sample, in radii, beyond which no reach matters
    const reach *near[MAX_NEAR];
    int near_count;
    bool found_any; // in any block of the strip so far
} nearby_reaches;

// Visits each block of a strip that has a reach near it. The strip's channels hold the warp. It
// returns false if no reach is near these samples, or near those of finer grids between them.
bool nearby_reaches_visit(const river_network *network, pd_shape shape, const strip *samples,
                          void (*visit)(const nearby_reaches *b));

// The two visitors, from river_valley.c and river_water.c.
void valley_carve(const nearby_reaches *b);
void channel_fill(const nearby_reaches *b);

// 0 where a grid is too coarse for a reach's meanders, and 1 where it holds them.
float loops_resolved(const reach *r, float spacing);

// Where a sample lies relative to a reach, in metres.
typedef struct {
    double level;                   // of the water at the nearest point of the reach
    float distance;                 // from that point
    float across;                   // the part of that distance that is sideways, with its sign
    float beyond;                   // the part that is past an end, negative upstream
    float half_width, valley_depth; // of the reach at that point
} reach_position;

// `looped` comes from loops_resolved, and `point` is a direction that the warp has displaced.
PD_INLINE reach_position reach_position_of(const reach *r, double radius, float spacing,
                                           float looped, pd_vec3 point) {
    double along = pd_dot(point, r->along), outside = fabs(along) - r->half_length;
    float fallen = pd_clamp((float)((along - r->fall_start) * r->fall_scale), 0, 1);
    float across = (float)(pd_dot(point, r->across) * radius);
    meander_offset loop = reach_meander(r, (float)(along * radius));
    float near = looped * (1 - pd_smoothstep((fabsf(across) - r->loop_width) /
                                             (LOOP_INFLUENCE * r->loop_width + spacing)));
    across = (across - near * loop.offset) / sqrtf(1 + near * loop.slope * loop.slope);
    float beyond = pd_clamp((float)(outside * radius), 0, INFINITY);
    return (reach_position){.level = r->level[0] + (r->level[1] - r->level[0]) * fallen,
                            .distance = sqrtf(across * across + beyond * beyond),
                            .across = across,
                            .beyond = copysignf(beyond, (float)along),
                            .half_width = pd_mix(r->half_width[0], r->half_width[1], fallen),
                            .valley_depth = pd_mix(r->valley_depth[0], r->valley_depth[1], fallen)};
}

// 0 where a grid is too coarse for a channel, and 1 where it holds it.
PD_INLINE float channel_resolved(float half_width, float spacing) {
    const float min_spacings = 0.6f; // in its half width, at which it starts to show
    return pd_smoothstep(half_width / spacing - min_spacings);
}

#endif
