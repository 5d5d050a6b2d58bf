// The `rivers` layer: carves the drainage into each grid, and fills it with water.
//
// Octaves of vector noise displace each sample, and its distance from the straight reaches is taken
// there, so the rivers meander and lie in the same place on every level. Each depth pulls the
// ground within a few spacings of a river to the profile of its valley. Finer detail survives
// closer in, so spurs and gullies run right down to the banks. Once the narrowest channel is well
// resolved, the pulling stops, and the finest detail covers bank and bed alike.
#include "server/terrain/water/rivers_layer.h"

#include "server/base/random.h"
#include "server/terrain/core/noise.h"
#include "server/terrain/water/nearby_reaches.h"
#include "server/terrain/water/reach_index.h"
#include "server/terrain/water/river_centreline.h"

typedef struct {
    river_network network;
    octaves warp;
    pd_shape shape;
    int first_depth, last_depth; // that are carved
    double influence;            // in radii: how far beyond its margin a reach can move the ground
    double max_displacement[MAX_DEPTH + 1];
} rivers;

enum { PIECES_PER_REACH = 6 };

// Lengths, in the regions' spacing.
constexpr double LONGEST_MEANDER = 2.0;
constexpr double SHORTEST_MEANDER = 0.04;
constexpr double VALLEY_WIDTH = 0.06;        // at which the sides are half their height
constexpr double FIRST_CARVED_SPACING = 0.2; // the first grid that is carved is at least this fine

constexpr double MEANDER_PER_CELL = 0.22; // the warp's first amplitude, over its wavelength
constexpr double MEANDER_GAIN = 0.48;
// In the narrowest half width, on the last carved grid.
constexpr double SPACINGS_PER_NARROWEST = 3.0;
// Of the valley's rise over one spacing, which a later pull may move.
constexpr double FOOT_SHARE = 0.5;
constexpr double TYPICAL_RELIEF = 0.32; // of the most that later detail could add

static const setting setting_table[] = {
    {SETTING(drainage_options, density, SETTING_NUMBER), DEFAULT_RIVER_DENSITY, 0, 1},
    {SETTING(drainage_options, width, SETTING_NUMBER), 1, 0.1, 10},
    {SETTING(drainage_options, lakes, SETTING_NUMBER), 0.3, 0, 1},
    {SETTING(drainage_options, meander, SETTING_NUMBER), 1, 0, 1.5},
    {0},
};

// The first pull may cut a valley's whole depth. Each later one sharpens its foot and the channel.
static void plan_displacement(rivers *r, int finest) {
    double deepest = 0, widest = 0, narrowest = INFINITY;
    for (const reach *each = r->network.reaches; each < r->network.reaches + r->network.count;
         each++) {
        deepest = fmax(deepest, each->valley_depth[0]);
        widest = fmax(widest, each->half_width[0]);
        narrowest = fmin(narrowest, each->half_width[0]);
    }
    r->last_depth = r->first_depth - 1;
    while (r->last_depth < finest &&
           SPACINGS_PER_NARROWEST * pd_spacing(r->shape, r->last_depth) > narrowest)
        r->last_depth++;
    for (int depth = r->first_depth; depth <= r->last_depth; depth++) {
        double spacing = pd_spacing(r->shape, depth);
        r->max_displacement[depth] =
            depth == r->first_depth
                ? deepest
                : FOOT_SHARE * deepest * spacing / (spacing + r->network.valley_width) +
                      channel_depth((float)fmin(2 * spacing, widest));
    }
}

static bool resolve(void *settings, const layer_scope *scope, problem *why) {
    if (isnan(scope->sea_level))
        return FAIL(why, "need the planet to have a sea_level");
    return !scope->repeated || FAIL(why, "may come only once");
}

// The warp moves a sample along all three axes, and the first pull is the widest.
static double influence_of(const rivers *r) {
    double warp = 0;
    for (int depth = BASE_DEPTH; depth <= MAX_DEPTH; depth++)
        warp += sqrt(3) * UPSAMPLE_OVERSHOOT * octaves_amplitude(&r->warp, depth);
    return warp + PULL_SPACINGS * pd_spacing(r->shape, r->first_depth) / r->shape.radius;
}

static void prepare(void *layer, const void *settings, const layer_context *context) {
    const drainage_options *given = settings;
    const terrain *below = context->below;
    const geography *geo = context->geography;
    rivers *r = layer;
    r->shape = below->shape;
    double side = geo->graph->spacing * r->shape.radius, relief = 0;
    for (int depth = GEOGRAPHY_DEPTH + 1; depth <= MAX_DEPTH; depth++)
        relief += TYPICAL_RELIEF * terrain_max_displacement(below, depth);
    r->network = drainage_trace(below, geo, *given, relief, random_branch(context->seed, "lakes"));
    r->network.locate = river_centreline_locate;
    r->network.pieces_per_reach = PIECES_PER_REACH;
    reach_index_build(&r->network, r->shape.radius);
    r->network.warp_channel = below->channel_count;

    r->network.valley_width = (float)(VALLEY_WIDTH * side);
    r->first_depth = GEOGRAPHY_DEPTH;
    while (pd_spacing(r->shape, r->first_depth) > FIRST_CARVED_SPACING * side)
        r->first_depth++;
    int last_bent = GEOGRAPHY_DEPTH;
    while (SPACINGS_PER_CELL * pd_spacing(r->shape, last_bent + 1) > SHORTEST_MEANDER * side)
        last_bent++;
    r->network.warp_depth = min_int(last_bent, terrain_finest_depth(below));
    double cell = LONGEST_MEANDER * side;
    spectrum bends = {.wavelength = cell,
                      .amplitude = given->meander * MEANDER_PER_CELL * cell / r->shape.radius,
                      .gain = MEANDER_GAIN};
    octaves_plan(&r->warp, bends, SPACINGS_PER_CELL, r->shape, r->network.warp_depth,
                 context->seed);
    plan_displacement(r, terrain_finest_depth(below));
    r->influence = influence_of(r);
}

const river_network *rivers_of(const terrain *ground) {
    const terrain_layer *found = terrain_find_layer(ground, &rivers_layer);
    return found ? &((const rivers *)found->state)->network : nullptr;
}

static int channels(const void *layer, int depth, want wanted) {
    return wanted > WANT_HEIGHT || depth <= ((const rivers *)layer)->last_depth ? WARP_CHANNELS : 0;
}

PD_KERNEL(add_warp, (const octave *next, const strip *samples), (next, samples)) {
    octave o = *next;
    strip s = *samples;
    float *x = s.channels[WARP_X], *y = s.channels[WARP_Y], *z = s.channels[WARP_Z];
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        float3 shift = vector_noise_at(&o, vectors_get(s.direction, k));
        x[k] += shift.x;
        y[k] += shift.y;
        z[k] += shift.z;
    }
}

static void refine(const void *layer, const strip *samples) {
    const rivers *r = layer;
    int depth = samples->area.depth;
    if (!channels(r, depth, samples->wanted))
        return;
    for (int k = r->warp.first[depth]; k < r->warp.first[depth + 1]; k++)
        add_warp(&r->warp.at[k], samples);
    if (depth < r->first_depth || depth > r->last_depth)
        return;
    bool near_river = nearby_reaches_visit(&r->network, r->shape, samples, valley_carve);
    // Once the warp is complete, no finer sample can come near a river that these are far from.
    *samples->finished = !near_river && r->warp.first[depth + 1] == r->warp.first[MAX_DEPTH + 1];
}

static void describe(const void *layer, const strip *samples) {
    const rivers *r = layer;
    if (samples->area.depth >= GEOGRAPHY_DEPTH)
        nearby_reaches_visit(&r->network, r->shape, samples, channel_fill);
}

static double max_displacement(const void *layer, int depth) {
    return ((const rivers *)layer)->max_displacement[depth];
}

// Far from any river, as out at sea, the ground stays as it is.
static double local_displacement(const void *layer, const layer_window *here, double anywhere) {
    const rivers *r = layer;
    sphere_cap cap = window_cap(here->area, r->shape.mapping);
    return reach_index_has_any(&r->network, cap.centre, cap.chord + r->influence) ? anywhere : 0;
}

static void release(void *layer) {
    rivers *r = layer;
    deallocate(r->network.reaches);
    deallocate(r->network.tree);
}

const layer_type rivers_layer = {
    .name = "rivers",
    .revision = 1,
    .settings = setting_table,
    .settings_size = sizeof(drainage_options),
    .resolve = resolve,
    .size = sizeof(rivers),
    .prepare = prepare,
    .refine = refine,
    .max_displacement = max_displacement,
    .local_displacement = local_displacement,
    .channels = channels,
    .describe = describe,
    .release = release,
    .reads_regions = true,
    .reads_geography = true,
    .keeps_slope = true,
    .steers_back = true,
    .levelling = true,
    .smooth = true,
};
