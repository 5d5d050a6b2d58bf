// What is worked out once for a planet's valleys: the trunks, which join its regions, and the sizes
// of the octaves that branch from them.
#ifndef VALLEY_PLAN_H
#define VALLEY_PLAN_H

#include "server/terrain/rasters/cube_raster.h"
#include "server/terrain/water/drainage.h"
#include "server/terrain/water/drainage_tree.h"

#include <float.h>

enum { MAX_VALLEY_OCTAVES = 24, NO_LAKE = -1 };

constexpr float SHARPEST_TEXTURE = 1.5f;
constexpr float MAX_STRETCH = 2.5f; // of the edges around a node, over their octave's mean
// The slope of a valley's sides, over that of its octave.
constexpr float SIDE_PER_SLOPE = 1.05f;

typedef struct {
    double depth;     // of the trunk valleys in the most rugged land, in metres
    double spacing;   // of the finest hollows, in metres
    double steepness; // the slope of the steepest sides
} valley_settings;

// The valley floor at one region.
typedef struct {
    pd_vec3 at;
    float bed;       // its height
    float relief;    // how far the finer octaves raise the ground around it, on average
    float texture;   // the share of that which the finest octaves keep
    float area;      // that drains through it, in square metres
    float flow;      // in cubic metres a second
    float cliff_top; // see sea_cliffs.h
    float stretch;   // its longest edge, over the mean
    float plain;     // the radius of level ground around it
    int receiver;    // a region, or DRAINS_NOWHERE
    int main_stem;   // the region that brings it the most, or DRAINS_NOWHERE
    int lake;        // or NO_LAKE
} trunk;

// The valleys around a trunk that lie below `level` are flooded.
typedef struct {
    pd_vec3 at;
    float radius, level;
    float rim, depth; // the height of the ground around it, and how far its bed sinks below that
} lake;

// Octave 0 is the trunks, and each later one has nodes half as far apart.
typedef struct {
    float edge;             // the mean distance between its nodes, in metres
    float slope_per_relief; // of the ground that it raises, until that nears `steepest`
    float steepest;         // a larger stream has a gentler slope, however high the land is
    float wobble;           // what it adds to a node's wobble
    float fineness;         // from 0 for large valleys to 1 for gullies
    float softness;         // how far creeping soil can round it, from 0 to 1
    float relief_to_come;   // the share of the relief that finer octaves add
    float area;             // that each of its sources drains
    // How far the finer octaves will raise its valleys' sides, over their slope and its edge. The
    // second is for the steepest ground, where they soon cannot get any steeper.
    float lift, steep_lift;
    float steepening; // how many times steeper rugged ground will be at the last octave
} valley_octave;

typedef struct {
    uint64_t serial; // differs from that of every other plan in the process
    uint64_t seed;
    pd_shape shape;
    float radius, steepness;
    float greatest_relief; // of the hardest rock
    float sea_level;       // -INFINITY for none
    drainage_options water;
    float rain; // a factor on the flows, so that a small planet has rivers too
    float half_width_per_root_flow;
    float least_flow;       // that has water in it
    float river_flow;       // above which a trunk is listed as a river
    float least_half_width; // of any water

    const geography *geo;
    trunk *trunks; // one for each region
    float greatest_stretch;
    lake *lakes;
    int lake_count;
    cube_raster guide; // the heights of the layers below
    float guide_spacing;
    float lowest, highest; // of the heights that the network gives

    valley_octave octaves[MAX_VALLEY_OCTAVES + 1];
    int last_octave;
    int trunk_depth; // the first grid that carries octave 0
} valley_plan;

void valley_plan_create(valley_plan *plan, const valley_settings *given,
                        const layer_context *context);
void valley_plan_destroy(valley_plan *plan);

// The slope of the ground that the octave of this index raises, where the relief is as given.
static inline float valley_slope(const valley_plan *plan, int index, float relief) {
    float slope = relief * plan->octaves[index].slope_per_relief;
    return slope / (1 + slope / plan->octaves[index].steepest);
}

// In metres, or 0 for a dry valley.
static inline float valley_half_width(const valley_plan *plan, float flow) {
    const float widest_in_edges = 0.02f;
    float natural = plan->half_width_per_root_flow * sqrtf(flow);
    return flow > plan->least_flow
               ? pd_clamp(natural, plan->least_half_width, widest_in_edges * plan->octaves[0].edge)
               : 0;
}

// A stream ends where its banks are this many times its depth under the sea.
constexpr float DROWNED_DEPTHS = 0.4f;

constexpr float FREEBOARD = 0.25f; // in the depths of a channel

// How far the water lies below the top of its banks.
PD_INLINE float valley_freeboard(float half_width) {
    return FREEBOARD * channel_depth(half_width);
}

// Streams with no more than the flow that this returns are dry, or narrower than `half_width`.
static inline float valley_least_flow(const valley_plan *plan, float half_width) {
    float root = half_width / plan->half_width_per_root_flow;
    return half_width <= plan->least_half_width ? plan->least_flow
                                                : pd_at_least(root * root, plan->least_flow);
}

#endif
