// Where one crater lies, and its shape.
//
// Each lattice cell holds one ball, and the ball's slice through the ground is a crater with its
// ejecta, so a sample looks at one cell only.
#ifndef CRATER_SHAPE_H
#define CRATER_SHAPE_H

#include "server/terrain/core/noise.h"

#define RIM 0.24f  // its height, over the depth from rim to floor
#define PEAK 0.5f  // likewise
#define FLOOR 0.5f // a complex crater's, in radii

// What the craters of one lattice share.
typedef struct {
    float cell;       // in metres
    float curvature;  // of the ground, for each cell
    float depth;      // over the radius, when fresh
    float complexity; // 1 for a flat floor and a central peak
    float flooding;   // how far it lets lava in
    float drowning;   // the youth that it needs to show through the maria
    float density;
} family;

PD_INLINE float unit_field(uint32_t hash, int field) {
    return (float)(int32_t)(hash >> 8 * field & 0xff) * (1.0f / 255);
}

typedef struct {
    float radius; // in cells; 0 if the cell has no crater here
    float out;    // how far the sample is from its centre, in radii
    float youth;  // 0..1
} impact;

PD_INLINE impact impact_at(const octave *o, const family *f, const float3 axes[3],
                           pd_vec3 direction) {
    lattice_span x = lattice_locate(o, 0, direction), y = lattice_locate(o, 1, direction);
    lattice_span z = lattice_locate(o, 2, direction);
    uint32_t first = lattice_hash(lattice_hash(o->salt ^ x.low ^ y.low ^ z.low));
    uint32_t second = lattice_hash(first);
    float ball = 0.36f + 0.14f * unit_field(first, 0), play = 1 - 2 * ball;
    float3 from = {x.offset - ball - play * unit_field(first, 1),
                   y.offset - ball - play * unit_field(first, 2),
                   z.offset - ball - play * unit_field(first, 3)};
    float3 up = float3_from(direction);
    float squared = float3_dot(from, from);
    float sunk = from.x * float3_dot(axes[0], up) + from.y * float3_dot(axes[1], up) +
                 from.z * float3_dot(axes[2], up) - 0.5f * f->curvature * squared;
    float slice = pd_clamp(ball * ball - sunk * sunk, 1e-6f, 1), thinness = 1 / slice;
    float level = pd_clamp(squared - sunk * sunk, 0, 1);
    // A little lopsidedness, which only ever shrinks the crater.
    float lobes = (from.x * from.y - from.z * from.x * (unit_field(second, 1) - 0.5f)) * thinness;
    float out = 2 * sqrtf(level * thinness) * (1 + pd_clamp(0.06f + 0.5f * lobes, 0, 0.14f));
    return (impact){unit_field(second, 3) < f->density ? sqrtf(slice) / 2 : 0, pd_clamp(out, 0, 2),
                    unit_field(second, 2)};
}

// The crater's height over its depth, on a grid with this many samples to its radius.
PD_INLINE float profile(impact hit, float complexity, float samples) {
    float floor = FLOOR * complexity, steepness = 1 / (1 - floor);
    float wall = pd_clamp((hit.out - floor) * steepness, 0, INFINITY), apron = 2 - hit.out;
    float peak = pd_smoothstep(1 - 4 * hit.out) * pd_smoothstep(0.25f * samples - 1);
    float inside = RIM - 1 + wall * wall + PEAK * complexity * peak;
    float outside = RIM * apron * apron * apron;
    float worn = 0.3f * (1 - hit.youth) * (1 - hit.youth);
    float blur = pd_clamp((2 * steepness + 3 * RIM) * pd_clamp(1.2f / samples, worn, 1), 1e-3f, 2);
    float overlap = pd_clamp(1 - fabsf(inside - outside) / blur, 0, 1);
    return ((inside < outside ? inside : outside) - 0.25f * blur * overlap * overlap) *
           pd_smoothstep(samples - 0.7f);
}

#endif
