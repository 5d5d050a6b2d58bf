// Where one crater lies, and its shape.
//
// Each cell of a 3D lattice holds one ball. The disc where the ground cuts the ball is a crater
// with its ejecta, so a sample looks at one cell only. The rim is at half of the disc's radius.
#ifndef CRATER_SHAPE_H
#define CRATER_SHAPE_H

#include "server/terrain/core/noise.h"
#include "server/terrain/core/smooth_min.h"

// A ball's radius, in cells. The largest fills its cell.
constexpr float MIN_BALL_RADIUS = 0.36f;
constexpr float BALL_RADIUS_SPREAD = 0.14f;
// Stands in for the disc's squared radius where there is no disc.
constexpr float MIN_DISC_SQUARED = 1e-6f;

// Distances from the centre are stretched by a share that varies with direction, so that craters
// are not perfect circles. It is never negative, so a crater stays inside its ball.
constexpr float MEAN_STRETCH = 0.06f;
constexpr float MAX_STRETCH = 0.14f;
constexpr float STRETCH_VARIATION = 0.5f;

// Heights, as shares of the depth from rim to floor.
constexpr float RIM_HEIGHT = 0.24f;
constexpr float PEAK_HEIGHT = 0.5f;

// Distances from the centre, in crater radii.
constexpr float FLOOR_RADIUS = 0.5f; // of a complex crater
constexpr float PEAK_RADIUS = 0.25f;
constexpr float EJECTA_RADIUS = 2.0f;

// Widths over which the rim is rounded.
constexpr float ROUNDING_SAMPLES = 1.2f; // at least this many samples
constexpr float WORN_ROUNDING = 0.3f;    // in crater radii, for the oldest craters
// The limits of that rounding as a difference in height, over the crater's depth.
constexpr float MIN_RIM_BLEND = 1e-3f;
constexpr float MAX_RIM_BLEND = 2.0f;

// A crater fades in once its radius spans this many samples.
constexpr float MIN_RADIUS_SAMPLES = 0.7f;

// What the craters of one lattice share.
typedef struct {
    float cell;           // in metres
    float curvature;      // the cell over the planet's radius
    float depth;          // over the crater's radius, when fresh
    float complexity;     // 0 for a bowl, and 1 for a flat floor with a central peak
    float flooding;       // what a crater adds to the lava field, so that maria fill large basins
    float mare_freshness; // how fresh a crater must be to show through the maria
    float density;        // the share of cells that have a crater
} crater_family;

// One byte of a hash, from 0 to 1.
PD_INLINE float unit_field(uint32_t hash, int field) {
    return (float)(int32_t)(hash >> 8 * field & 0xff) * (1.0f / 255);
}

// The crater of a cell, as seen from one sample.
typedef struct {
    float radius;    // in cells; 0 if the cell has no crater
    float distance;  // of the sample from its centre, in crater radii
    float freshness; // 0 for the oldest, and 1 for the newest
} crater_sample;

// `axes` are the lattice's, as unit vectors.
PD_INLINE crater_sample crater_at(const octave *o, const crater_family *f, const float3 axes[3],
                                  pd_vec3 direction) {
    lattice_span x = lattice_locate(o, 0, direction), y = lattice_locate(o, 1, direction);
    lattice_span z = lattice_locate(o, 2, direction);
    uint32_t first = lattice_hash(lattice_hash(o->salt ^ x.low ^ y.low ^ z.low));
    uint32_t second = lattice_hash(first);
    float ball = MIN_BALL_RADIUS + BALL_RADIUS_SPREAD * unit_field(first, 0), jitter = 1 - 2 * ball;
    // From the ball's centre to the sample, in cells.
    float3 from = {x.offset - ball - jitter * unit_field(first, 1),
                   y.offset - ball - jitter * unit_field(first, 2),
                   z.offset - ball - jitter * unit_field(first, 3)};
    float3 up = float3_from(direction);
    float squared = float3_dot(from, from);
    // How far the centre lies under the curved ground.
    float buried = from.x * float3_dot(axes[0], up) + from.y * float3_dot(axes[1], up) +
                   from.z * float3_dot(axes[2], up) - 0.5f * f->curvature * squared;
    float disc_squared = pd_clamp(ball * ball - buried * buried, MIN_DISC_SQUARED, 1);
    float per_disc = 1 / disc_squared;
    float horizontal_squared = pd_clamp(squared - buried * buried, 0, 1);
    float lobes = (from.x * from.y - from.z * from.x * (unit_field(second, 1) - 0.5f)) * per_disc;
    float distance = EJECTA_RADIUS * sqrtf(horizontal_squared * per_disc) *
                     (1 + pd_clamp(MEAN_STRETCH + STRETCH_VARIATION * lobes, 0, MAX_STRETCH));
    return (crater_sample){
        .radius = unit_field(second, 3) < f->density ? sqrtf(disc_squared) / EJECTA_RADIUS : 0,
        .distance = pd_clamp(distance, 0, EJECTA_RADIUS),
        .freshness = unit_field(second, 2)};
}

// The crater's height over its depth, on a grid with this many samples to its radius. It is the
// smooth minimum of a parabolic bowl and a cubic apron of ejecta, which cross at the rim.
PD_INLINE float crater_profile(crater_sample hit, float complexity, float samples) {
    float floor = FLOOR_RADIUS * complexity, steepness = 1 / (1 - floor);
    float wall = pd_clamp((hit.distance - floor) * steepness, 0, INFINITY),
          apron = EJECTA_RADIUS - hit.distance;
    float peak = pd_smoothstep(1 - (1 / PEAK_RADIUS) * hit.distance) *
                 pd_smoothstep(PEAK_RADIUS * samples - 1);
    float inside = RIM_HEIGHT - 1 + wall * wall + PEAK_HEIGHT * complexity * peak;
    float outside = RIM_HEIGHT * apron * apron * apron;
    float worn = WORN_ROUNDING * (1 - hit.freshness) * (1 - hit.freshness);
    float slope_change = 2 * steepness + 3 * RIM_HEIGHT; // the two curves' derivatives at the rim
    float blend = pd_clamp(slope_change * pd_clamp(ROUNDING_SAMPLES / samples, worn, 1),
                           MIN_RIM_BLEND, MAX_RIM_BLEND);
    return smooth_min(inside, outside, blend) * pd_smoothstep(samples - MIN_RADIUS_SAMPLES);
}

#endif
