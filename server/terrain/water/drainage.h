// Where water runs on the regions: a forest of rivers that all end in the sea, some by way of
// lakes.
//
// Rivers are straight between regions here. Their layer looks at them through a warp, which bends
// them into meanders.
#ifndef DRAINAGE_H
#define DRAINAGE_H

#include "common/simd.h"
#include "server/terrain/climate/region_attributes.h"

enum { NO_REACH = -1 };

// A piece of river, from one region to the next. A lake is a reach of no length.
typedef struct {
    pd_vec3 middle, along, across; // unit vectors
    double half_length;            // the sine of its angle
    // The water is level near each end, so that all reaches that meet there are of one height. The
    // share of its fall that lies above a point is (dot(point, along) - fall_start) * fall_scale.
    double fall_start, fall_scale;

    // At the upper and the lower end, in metres.
    double level[2];
    float half_width[2];
    float valley_depth[2]; // from the water up to the ground around
    float bank_strength;   // 1 if it may raise its banks, and 0 where it runs out into the sea

    // Loops are the small meanders that scale with its width. These are in metres.
    float loop_length; // the wavelength
    float loop_width;  // the amplitude
    float loop_span;   // how far from its middle they extend

    float flow;     // cubic metres a second
    int downstream; // the next reach, or NO_REACH
    int source;     // the reach at the head of its main stem
    int region;     // that it leaves, if it runs in valleys
    bool lake;
} reach;

typedef struct river_network {
    reach *reaches;
    int count;
    // Finds the middle of the channel, a fraction of the way down a reach. False in the rare places
    // where a bend is too tight to follow.
    bool (*locate)(const terrain *ground, const reach *r, double fraction, pd_vec3 *direction,
                   arena *scratch);
    int pieces_per_reach; // that are enough to draw it on a map

    // The rest is for the `rivers` layer alone.
    struct reach_node *tree; // see reach_index.h
    float valley_width;      // metres from the bank at which a valley's sides are at half height
    int warp_depth;          // the finest grid that adds bends
    int warp_channel;        // the first of the three channels that hold the warp
} river_network;

constexpr double DEFAULT_RIVER_DENSITY = 0.35;

typedef struct drainage_options {
    double density; // the share of the land's regions that have a river
    double width;   // a factor on the natural width
    double lakes;   // the share of hollows along rivers that hold one
    double meander; // a factor on the size of bends
} drainage_options;

// `relief` is how far later detail typically strays from the regions' heights, on the most rugged
// ground. The caller frees `reaches`.
river_network drainage_trace(const terrain *ground, const geography *geo, drainage_options options,
                             double relief, uint64_t seed);

// How many metres a reach's loops move it sideways at one point, and the derivative of that.
typedef struct {
    float offset, slope;
} meander_offset;

constexpr float BANK_EDGE = 1.35f; // where the bank ends, in half widths from the middle of a river
// Loops bend the valley for this many of their widths to each side.
constexpr float LOOP_INFLUENCE = 3.0f;

// A channel's depth in metres is this times the root of its half width, but no more than
// STEEPEST_BED times that half width.
constexpr float DEPTH_PER_ROOT_WIDTH = 0.55f;
constexpr float STEEPEST_BED = 0.25f;

PD_INLINE float channel_depth(float half_width) {
    return pd_clamp(DEPTH_PER_ROOT_WIDTH * sqrtf(half_width), 0, STEEPEST_BED * half_width);
}

// How far from its line a reach's loops and banks matter, in metres.
static inline double reach_margin(const reach *r) {
    return (1 + LOOP_INFLUENCE) * r->loop_width +
           BANK_EDGE * fmaxf(r->half_width[0], r->half_width[1]);
}

// Approximates sin(2π turns) with two parabolas. The shift drops the whole turns.
PD_INLINE float rough_sine(float turns) {
    float t = (float)(int32_t)((uint32_t)(int32_t)(turns * 0x1p16f) << 16) * 0x1p-31f;
    return 4 * t * (1 - fabsf(t));
}

// Two slower waves vary the loops. Their frequencies are in cycles for each loop.
constexpr float LOOP_WIDTH_FREQUENCY = 0.171f;
constexpr float LOOP_WIDTH_PHASE = 0.3f;      // in turns
constexpr float LOOP_WIDTH_MEAN = 0.62f;      // as a share of loop_width
constexpr float LOOP_WIDTH_VARIATION = 0.38f; // likewise
constexpr float LOOP_PHASE_FREQUENCY = 0.293f;
constexpr float LOOP_PHASE_VARIATION = 0.2f; // in turns

// `along` is in metres downstream of the reach's middle.
PD_INLINE meander_offset reach_meander(const reach *r, float along) {
    const float quarter_turn = 0.25f; // makes the sine a cosine
    float turns = along / r->loop_length;
    float width =
        r->loop_width *
        (LOOP_WIDTH_MEAN +
         LOOP_WIDTH_VARIATION * rough_sine(LOOP_WIDTH_FREQUENCY * turns + LOOP_WIDTH_PHASE)) *
        pd_smoothstep((r->loop_span - fabsf(along)) / r->loop_length);
    turns += LOOP_PHASE_VARIATION * rough_sine(LOOP_PHASE_FREQUENCY * turns);
    return (meander_offset){.offset = width * rough_sine(turns),
                            .slope = width * (float)(2 * PD_PI) / r->loop_length *
                                     rough_sine(turns + quarter_turn)};
}

// The point a fraction of the way down a reach, without its loops.
pd_vec3 reach_point(const reach *r, double fraction);

#endif
