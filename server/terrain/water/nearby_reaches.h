// Samples near rivers, and where each lies relative to a reach.
#ifndef NEARBY_REACHES_H
#define NEARBY_REACHES_H

#include "server/terrain/water/drainage.h"

enum { WARP_X, WARP_Y, WARP_Z, WARP_CHANNELS };
enum { BLOCK = 8 * PD_LANES, MAX_NEAR = 256 };

// A reach shapes the ground for this many spacings beyond its banks.
#define PULL_SPACINGS 2.2f

// Some samples of a strip that lie close together, as the rivers see them.
typedef struct {
    const river_network *network;
    const strip *samples;
    int start, count;
    double radius;
    float spacing;
    double x[BLOCK], y[BLOCK], z[BLOCK]; // displaced by the warp
    double range; // from the middle sample, in radii, beyond which no reach matters
    const reach *near[MAX_NEAR];
    int near_count;
    bool met_any;
} nearby_reaches;

// Acts on each part of a strip that has a reach near it. The strip's channels hold the warp.
// False if there was none, nor is there any for the samples of finer grids between these.
bool nearby_reaches_visit(const river_network *network, pd_shape shape, const strip *samples,
                          void (*act)(const nearby_reaches *b));

// The two things to do there, from valley.c and channel.c.
void valley_carve(const nearby_reaches *b);
void channel_fill(const nearby_reaches *b);

// 0 where a grid is too coarse for a reach's loops, and 1 where it holds them.
float loops_resolved(const reach *r, float spacing);

#define DEPTH_PER_ROOT_WIDTH 0.55f
#define STEEPEST_BED 0.25f

PD_INLINE float channel_depth(float half_width) {
    return pd_clamp(DEPTH_PER_ROOT_WIDTH * sqrtf(half_width), 0, STEEPEST_BED * half_width);
}

// Where a sample lies relative to a reach, in metres.
typedef struct {
    double level;
    float distance, across, beyond, half_width, valley;
} bearing;

PD_INLINE bearing bearing_from(const reach *r, double radius, float spacing, float looped,
                               pd_vec3 point) {
    double along = pd_dot(point, r->along), outside = fabs(along) - r->half_length;
    float fallen = pd_clamp((float)((along - r->fall_start) * r->fall_scale), 0, 1);
    float across = (float)(pd_dot(point, r->across) * radius);
    swing loop = reach_swing(r, (float)(along * radius));
    float near = looped * (1 - pd_smoothstep((fabsf(across) - r->loop_width) /
                                             (LOOP_REACH * r->loop_width + spacing)));
    across = (across - near * loop.offset) / sqrtf(1 + near * loop.slope * loop.slope);
    float beyond = pd_clamp((float)(outside * radius), 0, INFINITY);
    return (bearing){r->level[0] + (r->level[1] - r->level[0]) * fallen,
                     sqrtf(across * across + beyond * beyond),
                     across,
                     copysignf(beyond, (float)along),
                     pd_mix(r->half_width[0], r->half_width[1], fallen),
                     pd_mix(r->valley[0], r->valley[1], fallen)};
}

// 0 where a grid is too coarse for a channel, and 1 where it holds it.
PD_INLINE float resolved(float half_width, float spacing) {
    return pd_smoothstep(half_width / spacing - 0.6f);
}

#endif
