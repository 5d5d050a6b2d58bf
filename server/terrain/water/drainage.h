// Where water runs on the regions: a forest of rivers that all end in the sea, some by way of
// lakes.
//
// Rivers are straight between regions here. Their layer looks at them through a warp, which bends
// them into meanders.
#ifndef DRAINAGE_H
#define DRAINAGE_H

#include "common/simd.h"
#include "server/terrain/climate/geography.h"

// From one region to the next. A lake is a reach of no length.
typedef struct {
    pd_vec3 middle, along, across; // unit vectors
    double half_length;            // the sine of its angle
    // The level holds near each end, so that all water that meets there is of one height.
    double fall_start, fall_scale;

    // At the upper and the lower end, in metres.
    double level[2];
    float half_width[2];
    float valley[2]; // the height of its sides
    float firmness;  // 1 if it may raise its banks, and 0 where it runs out into the sea

    float loop_length, loop_width, loop_span; // its own meanders, over this far from its middle

    float flow;     // cubic metres a second
    int downstream; // the next reach, or -1
    int source;     // the reach at the head of its main stem
    bool lake;
} reach;

typedef struct river_network {
    reach *reaches; // each comes before the one that it flows into
    int count;
    struct reach_node *tree;
    float valley_width; // in metres, at which the sides are half their height
    int warp_depth;     // the finest grid that adds bends
    int warp_channel;   // the first of the three that hold those
} river_network;

typedef struct {
    double density; // the share of the land's regions that have a river
    double width;   // a factor on the natural width
    double lakes;   // the share of hollows along rivers that hold one
    double meander; // a factor on the size of bends
} drainage_options;

// `relief` is how far later detail typically strays from the surveyed heights, on the most rugged
// ground. The caller frees `reaches`.
river_network drainage_trace(const terrain *ground, const geography *geo, drainage_options options,
                             double relief, uint64_t seed);

// How far a reach's loops carry it sideways at some metres from its middle, and at what slope.
typedef struct {
    float offset, slope;
} swing;

#define BANK_EDGE 1.35f // half widths from the middle of a river
#define LOOP_REACH 3.0f // loops bend the valley for this many of their widths to each side

// How far from its line a reach's loops and banks matter, in metres.
static inline double reach_girth(const reach *r) {
    return (1 + LOOP_REACH) * r->loop_width + BANK_EDGE * fmaxf(r->half_width[0], r->half_width[1]);
}

// sin(2π turns), roughly, and without libm.
PD_INLINE float rough_sine(float turns) {
    float t = (float)(int32_t)((uint32_t)(int32_t)(turns * 0x1p16f) << 16) * 0x1p-31f;
    return 4 * t * (1 - fabsf(t));
}

// Two slower waves vary the length and the width of the loops.
PD_INLINE swing reach_swing(const reach *r, float along) {
    float turns = along / r->loop_length;
    float width = r->loop_width * (0.62f + 0.38f * rough_sine(0.171f * turns + 0.3f)) *
                  pd_smoothstep((r->loop_span - fabsf(along)) / r->loop_length);
    turns += 0.2f * rough_sine(0.293f * turns);
    return (swing){width * rough_sine(turns),
                   width * (float)(2 * PD_PI) / r->loop_length * rough_sine(turns + 0.25f)};
}

// The point a fraction of the way down a reach, without its loops.
pd_vec3 reach_point(const reach *r, double fraction);

#endif
