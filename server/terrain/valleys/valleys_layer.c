// The `valleys` layer. It takes over the ground from the layers below at one depth. From there on,
// each depth replaces its heights with the hillslopes of the octave that suits it. The depths that
// are finer than the network only roughen the rock, and sharpen the banks of the water.
#include "server/terrain/valleys/valleys_layer.h"

#include "server/base/random.h"
#include "server/terrain/core/bounds.h"
#include "server/terrain/valleys/channel_shapes.h"
#include "server/terrain/valleys/trunks.h"
#include "server/terrain/valleys/weathering.h"

// How far a depth that follows the network may move the ground.
typedef struct {
    float per_relief, least, greatest;
} limit;

typedef struct {
    valley_plan plan;
    river_network rivers;
    cube_raster relief;
    float greatest_relief;
    int first_depth, last_depth; // that take their heights from the network
    int last_carved, finest_depth;
    limit limits[MAX_DEPTH + 1];
    octaves ranges; // stand in for the trunks on the grids that are too coarse for them
    octaves roughness;
} valleys;

// RELIEF is at least that of the trunks around, and OWN is the height without any later layers.
// DAMP goes from -1 on the crests to 1 on the floors, of large and small valleys together.
enum { RUGGED, RELIEF, OWN, DAMP, CHANNELS };

// What a depth has worked out for its whole window.
typedef struct {
    hillslopes slopes;
    // The streams that shape the ground, and those that colour it. Their arrays are null if there
    // are none.
    nearby_water water, drawn;
    lake_list lakes;
} gathered;

enum { PIECES_PER_REACH = 8 }; // a power of two, so that they end on nodes

constexpr double DEFAULT_DEPTH = 1800; // metres, on a planet of Earth's size
constexpr double DEFAULT_SPACING = 120;
constexpr double DEFAULT_SPACING_IN_RADII = 0.008; // if that is less

// A depth that follows the network moves the ground by at most the least of these three: so many
// spacings on the steepest ground, so many of its octave's rises, and so many times the relief.
constexpr float LIMIT_IN_SPACINGS = 1.6f;
constexpr float LIMIT_IN_RISES = 1.3f;
constexpr float LIMIT_IN_RELIEFS = 1.2f;
// Carving may always move it by this many spacings, or by the depth of the deepest channel.
constexpr float CARVE_LIMIT = 0.35f;

constexpr float SPACINGS_PER_NARROWEST = 3; // in its half width, on the last grid that is carved
constexpr double RANGE_IN_RELIEFS = 0.35;
constexpr float DAMP_RENEWAL = 0.3f;  // the share of DAMP that each depth decides
constexpr float BED_IN_EDGES = 0.55f; // the thickness of the beds of rock, over the finest edge

static const setting setting_table[] = {
    {SETTING(valley_settings, depth, SETTING_NUMBER), UNSET, 0, MAX_HEIGHT, "metres"},
    {SETTING(valley_settings, spacing, SETTING_NUMBER), UNSET, 0.5, MAX_WAVELENGTH, "metres"},
    {SETTING(valley_settings, steepness, SETTING_NUMBER), 0.85, 0.05, 3},
    {0},
};

static bool resolve(void *settings, const layer_scope *scope, problem *why) {
    valley_settings *given = settings;
    default_to(&given->depth, DEFAULT_DEPTH * relief_scale(scope->shape));
    default_to(&given->spacing,
               fmin(DEFAULT_SPACING, DEFAULT_SPACING_IN_RADII * scope->shape.radius));
    return !scope->repeated || FAIL(why, "may come only once");
}

// A trunk's relief is widened to its depth below the ground and to the slopes beside it, and then
// to the greatest around it.
static void draw_relief(valleys *v) {
    const valley_plan *plan = &v->plan;
    const regions *graph = plan->geo->graph;
    float *own = ALLOCATE(float, graph->count), *widest = ALLOCATE(float, graph->count);
    for (int r = 0; r < graph->count; r++) {
        const trunk *t = &plan->trunks[r];
        own[r] = pd_at_least(t->relief, fabsf(plan->geo->height[r] - t->bed));
        for (int edge = graph->first[r]; edge < graph->first[r + 1]; edge++)
            own[r] = pd_at_least(fabsf(plan->trunks[graph->around[edge]].bed - t->bed) / 2, own[r]);
    }
    for (int r = 0; r < graph->count; r++) {
        widest[r] = own[r];
        for (int edge = graph->first[r]; edge < graph->first[r + 1]; edge++)
            widest[r] = pd_at_least(own[graph->around[edge]], widest[r]);
        v->greatest_relief = pd_at_least(own[r], v->greatest_relief);
    }
    cube_raster_draw(graph, plan->shape.mapping, GEOGRAPHY_DEPTH, &widest, 1, &v->relief);
    deallocate(own);
    deallocate(widest);
}

static float carve_limit(const valleys *v, int depth) {
    float deepest = (1 + FREEBOARD) * channel_depth(valley_half_width(&v->plan, FLT_MAX));
    return pd_at_most(CARVE_LIMIT * (float)pd_spacing(v->plan.shape, depth), deepest);
}

static limit limit_at(const valleys *v, int depth) {
    const valley_plan *plan = &v->plan;
    valley_scale scale = valley_scale_of(plan, depth);
    limit l = {
        .per_relief = LIMIT_IN_RELIEFS, .least = carve_limit(v, depth), .greatest = INFINITY};
    if (depth > v->first_depth) {
        l.per_relief =
            pd_at_most(LIMIT_IN_RISES * scale.edge * plan->octaves[scale.octave].slope_per_relief,
                       LIMIT_IN_RELIEFS);
        l.greatest = LIMIT_IN_SPACINGS * scale.spacing * plan->steepness;
    }
    l.greatest = pd_at_least(pd_at_most(l.per_relief * v->greatest_relief, l.greatest), l.least);
    return l;
}

static bool locate_river(const terrain *ground, const reach *r, double fraction, pd_vec3 *direction,
                         arena *scratch) {
    network *mesh = network_open(valleys_of(ground));
    *direction = network_trunk_point(mesh, r->region, fraction);
    network_close(mesh);
    return true;
}

static void prepare(void *layer, const void *settings, const layer_context *context) {
    valleys *v = layer;
    valley_plan *plan = &v->plan;
    valley_plan_create(plan, settings, context);
    v->rivers = trunks_list_rivers(plan);
    v->rivers.locate = locate_river;
    v->rivers.pieces_per_reach = PIECES_PER_REACH;
    draw_relief(v);
    int finest = terrain_finest_depth(context->below);
    v->first_depth = max_int(plan->guide.depth, plan->trunk_depth);
    v->last_depth = max_int(v->first_depth, plan->trunk_depth + plan->last_octave + 1);
    v->last_carved = v->last_depth;
    float narrowest = valley_half_width(plan, 2 * plan->least_flow);
    while (v->last_carved < finest && narrowest > 0 &&
           SPACINGS_PER_NARROWEST * pd_spacing(plan->shape, v->last_carved) > narrowest)
        v->last_carved++;
    spectrum ranges = {.wavelength = 1.01 * SPACINGS_PER_CELL * plan->guide_spacing / 2,
                       .amplitude = RANGE_IN_RELIEFS,
                       .gain = 0.5};
    octaves_plan(&v->ranges, ranges, SPACINGS_PER_CELL, plan->shape, v->first_depth - 1,
                 random_branch(context->seed, "ranges"));
    v->finest_depth = finest;
    for (int depth = v->first_depth; depth <= finest; depth++)
        v->limits[depth] = limit_at(v, depth);
    double wavelength = SPACINGS_PER_CELL * 1.01 * pd_spacing(plan->shape, v->last_depth - 1);
    octaves_plan(&v->roughness,
                 (spectrum){.wavelength = wavelength, .amplitude = wavelength, .gain = 0.5},
                 SPACINGS_PER_CELL, plan->shape, finest, random_branch(context->seed, "roughness"));
}

static const valleys *find(const terrain *ground) {
    const terrain_layer *found = terrain_find_layer(ground, &valleys_layer);
    return found ? found->state : nullptr;
}

const valley_plan *valleys_of(const terrain *ground) {
    return find(ground) ? &find(ground)->plan : nullptr;
}

const river_network *valley_rivers_of(const terrain *ground) {
    return find(ground) ? &find(ground)->rivers : nullptr;
}

static int takes_over_after(const void *layer) {
    return ((const valleys *)layer)->plan.guide.depth;
}

static int channel_count(const void *layer, int depth, want wanted) {
    return wanted == WANT_LOOK                             ? CHANNELS
           : depth <= ((const valleys *)layer)->last_depth ? OWN + 1
                                                           : RELIEF + 1;
}

static const void *gather(const void *layer, window area, bool described, want wanted,
                          arena *scratch) {
    const valleys *v = layer;
    gathered *all = ARENA_ARRAY(scratch, gathered, 1);
    *all = (gathered){};
    if (area.depth < v->first_depth)
        return all;
    const valley_plan *plan = &v->plan;
    float spacing = (float)pd_spacing(plan->shape, area.depth);
    bool all_carved = area.depth >= v->last_depth, coloured = described && wanted == WANT_LOOK;
    piece_list carved = {}, drawn = {};
    if (area.depth <= v->last_carved || described)
        carved = pieces_of_water(
            plan, area, valley_least_flow(plan, all_carved ? 0 : THINNEST_CARVED * spacing),
            scratch);
    if (coloured && !all_carved)
        drawn =
            pieces_of_water(plan, area, valley_least_flow(plan, THINNEST_DRAWN * spacing), scratch);
    if (described)
        all->lakes = lakes_near(plan, area, scratch);
    if (area.depth > v->last_depth && carved.count == 0)
        return all;
    sample_grid grid = sample_grid_make(plan, area, scratch);
    if (area.depth <= v->last_depth)
        all->slopes = hillslopes_make(plan, &grid, scratch);
    if (carved.count > 0)
        all->water = nearby_water_find(plan, &grid, carved, scratch);
    all->drawn = drawn.count > 0 ? nearby_water_find(plan, &grid, drawn, scratch) : all->water;
    return all;
}

static bool follows_network(const valleys *v, int depth) {
    return depth >= v->first_depth && depth <= v->last_depth;
}

PD_INLINE float limit_for(limit l, float relief) {
    return pd_clamp(l.per_relief * relief, l.least, l.greatest);
}

// What the limit holds back is made up at the next depth.
PD_KERNEL(follow, (const valley_plan *plan, hillslopes slopes, limit most, const strip *samples),
          (plan, slopes, most, samples)) {
    strip s = *samples;
    float *own = s.channels[OWN], *relief = s.channels[RELIEF];
    float lowest = plan->lowest, highest = plan->highest;
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        float furthest = limit_for(most, relief[k]),
              wanted = pd_clamp(slopes.height[k], lowest, highest);
        float change = pd_clamp(slopes.cover[k] * (wanted - own[k]), -furthest, furthest);
        own[k] += change;
        s.height[k] += change;
    }
    if (s.wanted < WANT_LOOK)
        return;
    float *damp = s.channels[DAMP];
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++)
        damp[k] = pd_mix(damp[k], 1 - 2 * slopes.crest[k], DAMP_RENEWAL);
}

PD_KERNEL(add_ranges, (const octave *next, float greatest_relief, const strip *samples),
          (next, greatest_relief, samples)) {
    strip s = *samples;
    float amplitude = next->amplitude, *own = s.channels[OWN];
    const float *noise = noise_under(next, samples), *relief = s.channels[RELIEF];
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        float change = amplitude * pd_clamp(relief[k], 0, greatest_relief) * noise[k];
        own[k] += change;
        s.height[k] += change;
    }
}

// The arrays that were gathered are changed only within the strip, since its padding is the start
// of the next.
static void refine(const void *layer, const strip *s) {
    const valleys *v = layer;
    const valley_plan *plan = &v->plan;
    const gathered *all = s->gathered;
    int depth = s->area.depth, count = window_samples(s->area);
    float *relief = s->channels[RELIEF], *ruggedness = s->channels[RUGGED];
    if (depth == v->relief.depth)
        cube_raster_add(&v->relief, s->area, relief);
    if (depth == plan->guide.depth)
        cube_raster_add(&plan->guide, s->area, s->channels[OWN]);
    for (int k = v->ranges.first[depth]; k < v->ranges.first[depth + 1]; k++)
        add_ranges(&v->ranges.at[k], v->greatest_relief, s);
    if (depth < v->first_depth)
        return;

    carving how = {.scale = valley_scale_of(plan, depth),
                   .sea_level = plan->sea_level,
                   .all_streams = depth >= v->last_depth,
                   .ruggedness = ruggedness};
    nearby_water water = all->water.outside ? nearby_water_from(all->water, s->start) : all->water;
    if (water.outside)
        weathering_cut_coast(plan->sea_level, relief, water.bank, count);
    if (follows_network(v, depth)) {
        hillslopes slopes = hillslopes_from(all->slopes, s->start);
        weathering_measure(slopes, ruggedness, s->count);
        if (depth >= v->last_depth - 1)
            weathering_cut_ledges(slopes, BED_IN_EDGES * plan->octaves[plan->last_octave].edge,
                                  count);
        weathering_cut_coast(plan->sea_level, relief, slopes.height, count);
        if (water.outside)
            channels_carve_wanted(&how, water, slopes.height, s);
        follow(plan, slopes, v->limits[depth], s);
    }
    for (int k = v->roughness.first[depth]; k < v->roughness.first[depth + 1]; k++)
        weathering_roughen(&v->roughness.at[k], ruggedness, s);
    if (water.outside && depth > v->last_depth && depth <= v->last_carved)
        channels_carve(&how, water, v->limits[depth].least, s);
}

static void describe(const void *layer, const strip *s) {
    const valleys *v = layer;
    const gathered *all = s->gathered;
    if (s->wanted == WANT_LOOK) {
        weathering_describe(v->plan.sea_level, s->channels[RELIEF], s->channels[RUGGED], s);
        memcpy(s->about.damp, s->channels[DAMP], (size_t)s->count * sizeof(float));
    }
    if (all->drawn.outside && s->wanted == WANT_LOOK)
        channels_draw(&v->plan, nearby_water_from(all->drawn, s->start), s);
    if (all->water.outside)
        channels_fill(&v->plan, nearby_water_from(all->water, s->start), s);
    for (int k = 0; k < all->lakes.count; k++)
        lake_fill(&v->plan, all->lakes.at[k], s);
}

// The most that can be said of some ground.
typedef struct {
    float relief, ruggedness;
    bool has_water;
} worst_case;

static double displacement(const valleys *v, int depth, worst_case here) {
    double sum =
        octaves_amplitude(&v->ranges, depth) * pd_clamp(here.relief, 0, v->greatest_relief);
    for (int k = v->roughness.first[depth]; k < v->roughness.first[depth + 1]; k++)
        sum += v->roughness.at[k].amplitude *
               weathering_roughness(v->roughness.at[k].amplitude, here.ruggedness);
    if (follows_network(v, depth))
        return sum + limit_for(v->limits[depth], here.relief);
    return sum + (here.has_water && depth > v->last_depth && depth <= v->last_carved
                      ? v->limits[depth].least
                      : 0);
}

static double max_displacement(const void *layer, int depth) {
    return displacement(layer, depth,
                        (worst_case){.relief = FLT_MAX, .ruggedness = FLT_MAX, .has_water = true});
}

// The relief never changes once it is drawn, and the ruggedness only falls after the last depth
// that follows the network.
static double local_displacement(const void *layer, const layer_window *here, double anywhere) {
    const valleys *v = layer;
    int depth = here->area.depth;
    if (depth < v->relief.depth)
        return anywhere;
    worst_case worst = {.ruggedness = FLT_MAX, .has_water = true};
    if (depth < v->last_depth) {
        worst.relief =
            layer_window_interpolate(here, layer_window_range(here, here->channels[RELIEF])).high;
    } else {
        worst.ruggedness =
            layer_window_interpolate(here, layer_window_range(here, here->channels[RUGGED])).high;
        worst.has_water = depth < v->last_carved && water_is_near(&v->plan, here->area);
    }
    double sum = 0;
    while (++depth <= v->finest_depth)
        sum += displacement(v, depth, worst);
    return sum;
}

// Rough rock and channels may stray from the heights that the network gives.
static interval height_range_of(const void *layer) {
    const valleys *v = layer;
    double beyond = 0;
    for (int depth = v->last_depth - 1; depth <= v->finest_depth; depth++)
        beyond += UPSAMPLE_OVERSHOOT * max_displacement(v, depth);
    return (interval){.low = v->plan.lowest - (float)beyond,
                      .high = v->plan.highest + (float)beyond};
}

static void release(void *layer) {
    valleys *v = layer;
    valley_plan_destroy(&v->plan);
    deallocate(v->rivers.reaches);
    deallocate(v->relief.values);
}

const layer_type valleys_layer = {
    .name = "valleys",
    .revision = 1,
    .settings = setting_table,
    .settings_size = sizeof(valley_settings),
    .resolve = resolve,
    .size = sizeof(valleys),
    .prepare = prepare,
    .gather = gather,
    .refine = refine,
    .max_displacement = max_displacement,
    .local_displacement = local_displacement,
    .height_range = height_range_of,
    .channels = channel_count,
    .describe = describe,
    .takes_over_after = takes_over_after,
    .release = release,
    .reads_regions = true,
    .reads_geography = true,
    .has_landforms = true,
    .keeps_slope = true,
    .smooth = true,
};
