// The `valleys` layer. It takes over the ground from the layers below at one depth. From there on,
// each depth replaces its heights with the hillslopes of the octave that suits it. The depths that
// are finer than the network only roughen the rock, and sharpen the banks of the water.
#include "server/terrain/valleys/valleys_layer.h"

#include "server/terrain/core/bounds.h"
#include "server/terrain/valleys/channel_shapes.h"
#include "server/terrain/valleys/trunks.h"
#include "server/terrain/valleys/valley_depths.h"
#include "server/terrain/valleys/weathering.h"

typedef struct {
    valley_plan plan;
    river_network rivers;
    cube_raster relief;
    valley_depths depths;
} valleys;

enum {
    RUGGED, // see weathering.h
    WET,    // 1 where a stream is near, on the depths that carve
    RELIEF, // at least that of any ground around
    OWN,    // the height without the roughness, and without any later layers
    DAMP,   // from -1 on the crests to 1 on the floors, of large and small valleys together
    CHANNELS
};

// What a depth has worked out for its whole window.
typedef struct {
    hillslopes slopes;
    // The streams that shape the ground, and those that colour it. Their arrays are null if there
    // are none.
    nearby_water water, drawn;
    lake_list lakes;
} gathered;

enum { RELIEF_DEPTH = GEOGRAPHY_DEPTH - 1 }; // that grid is about as fine as the usual regions
enum { PIECES_PER_REACH = 8 };               // a power of two, so that they end on nodes

constexpr double DEFAULT_DEPTH = 2400; // metres, on a planet of Earth's size
constexpr double DEFAULT_SPACING = 120;
constexpr double DEFAULT_SPACING_IN_RADII = 0.008; // if that is less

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

// A trunk's relief is widened to its depth below the ground and to the slopes beside
// it, and then to the greatest around it. Returns the greatest of all.
static float draw_relief(valleys *v) {
    float greatest = 0;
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
        greatest = pd_at_least(own[r], greatest);
    }
    cube_raster_draw(graph, plan->shape.mapping, RELIEF_DEPTH, &widest, 1, &v->relief);
    deallocate(own);
    deallocate(widest);
    return greatest;
}

static bool locate_river(const terrain *ground, const reach *r, double fraction, pd_vec3 *direction,
                         arena *scratch) {
    network *mesh = network_open(valleys_of(ground), r->middle);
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
    v->depths = valley_depths_plan(plan, draw_relief(v), terrain_finest_depth(context->below));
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
    const valley_depths *depths = &((const valleys *)layer)->depths;
    if (wanted == WANT_LOOK)
        return CHANNELS;
    return 1 + (depth <= depths->last ? OWN : depth < depths->last_carved ? WET : RUGGED);
}

static const void *gather(const void *layer, window area, bool described, want wanted,
                          arena *scratch) {
    const valleys *v = layer;
    gathered *all = ARENA_ARRAY(scratch, gathered, 1);
    *all = (gathered){};
    if (area.depth < v->depths.first)
        return all;
    const valley_plan *plan = &v->plan;
    float spacing = (float)pd_spacing(plan->shape, area.depth);
    bool all_carved = area.depth >= v->depths.last, coloured = described && wanted == WANT_LOOK;
    piece_list carved = {}, drawn = {};
    if (area.depth <= v->depths.last_carved || described)
        carved = pieces_of_water(
            plan, area, valley_least_flow(plan, all_carved ? 0 : THINNEST_CARVED * spacing),
            scratch);
    if (coloured && !all_carved)
        drawn =
            pieces_of_water(plan, area, valley_least_flow(plan, THINNEST_DRAWN * spacing), scratch);
    if (described)
        all->lakes = lakes_near(plan, area, scratch);
    if (area.depth > v->depths.last && carved.count == 0)
        return all;
    sample_grid grid = sample_grid_make(plan, area, scratch);
    if (area.depth <= v->depths.last)
        all->slopes = hillslopes_make(plan, &grid, scratch);
    if (carved.count > 0)
        all->water = nearby_water_find(plan, &grid, carved, scratch);
    all->drawn = drawn.count > 0 ? nearby_water_find(plan, &grid, drawn, scratch) : all->water;
    return all;
}

// What the limit holds back is made up at the next depth.
PD_KERNEL(follow,
          (const valley_plan *plan, hillslopes slopes, depth_limit most, const strip *samples),
          (plan, slopes, most, samples)) {
    strip s = *samples;
    float *own = s.channels[OWN], *relief = s.channels[RELIEF];
    float lowest = plan->lowest, highest = plan->highest;
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        float furthest = depth_limit_for(most, relief[k]),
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

PD_KERNEL(add_ranges, (const valleys *v, const octave *next, const strip *samples),
          (v, next, samples)) {
    strip s = *samples;
    float amplitude = next->amplitude, greatest_relief = v->depths.greatest_relief;
    float lowest = v->plan.lowest, highest = v->plan.highest, *own = s.channels[OWN];
    const float *noise = noise_under(next, samples), *relief = s.channels[RELIEF];
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        float furthest = amplitude * pd_clamp(relief[k], 0, greatest_relief);
        float change = pd_clamp(pd_clamp(furthest * noise[k], lowest - own[k], highest - own[k]),
                                -furthest, furthest);
        own[k] += change;
        s.height[k] += change;
    }
}

static void mark_water(nearby_water water, const strip *s) {
    float *wet = s->channels[WET];
    if (!water.outside) {
        memset(wet, 0, (size_t)s->count * sizeof *wet);
        return;
    }
    for (int k = 0; k < s->count; k++)
        wet[k] = water.outside[k] < INFINITY ? 1.0f : 0.0f;
}

// The arrays that were gathered are changed only within the strip, since its padding is the start
// of the next.
static void refine(const void *layer, const strip *s) {
    const valleys *v = layer;
    const valley_plan *plan = &v->plan;
    const gathered *all = s->gathered;
    int depth = s->area.depth, count = window_samples(s->area);
    float *ruggedness = s->channels[RUGGED];
    if (depth == v->relief.depth)
        cube_raster_add(&v->relief, s->area, s->channels[RELIEF]);
    if (depth == plan->guide.depth)
        cube_raster_add(&plan->guide, s->area, s->channels[OWN]);
    for (int k = v->depths.ranges.first[depth]; k < v->depths.ranges.first[depth + 1]; k++)
        add_ranges(v, &v->depths.ranges.at[k], s);
    if (depth < v->depths.first)
        return;

    carving how = {.scale = valley_scale_of(plan, depth),
                   .sea_level = plan->sea_level,
                   .all_streams = depth >= v->depths.last,
                   .ruggedness = ruggedness};
    nearby_water water = all->water.outside ? nearby_water_from(all->water, s->start) : all->water;
    if (depth >= v->depths.last && depth < v->depths.last_carved)
        mark_water(water, s);
    if (valley_depths_follow_network(&v->depths, depth)) {
        hillslopes slopes = hillslopes_from(all->slopes, s->start);
        if (depth >= v->depths.last - 1)
            weathering_cut_ledges(slopes, BED_IN_EDGES * plan->octaves[plan->last_octave].edge,
                                  count);
        weathering_cut_coast(slopes, plan->sea_level, count);
        weathering_measure(slopes, depth == v->depths.first, ruggedness, s->count);
        if (water.outside)
            channels_carve_wanted(&how, water, s->channels[OWN], slopes.height, s);
        follow(plan, slopes, v->depths.limits[depth], s);
    }
    for (int k = v->depths.roughness.first[depth]; k < v->depths.roughness.first[depth + 1]; k++)
        weathering_roughen(&v->depths.roughness.at[k], ruggedness, s);
    if (water.outside && depth > v->depths.last && depth <= v->depths.last_carved)
        channels_carve(&how, water, v->depths.limits[depth].least, s);
}

static void describe(const void *layer, const strip *s) {
    const valleys *v = layer;
    const gathered *all = s->gathered;
    if (s->wanted == WANT_LOOK) {
        weathering_describe(&v->plan, s->channels[RUGGED], s);
        memcpy(s->about.damp, s->channels[DAMP], (size_t)s->count * sizeof(float));
    }
    if (all->drawn.outside && s->wanted == WANT_LOOK)
        channels_draw(&v->plan, nearby_water_from(all->drawn, s->start), s);
    if (all->water.outside)
        channels_fill(&v->plan, nearby_water_from(all->water, s->start), s);
    for (int k = 0; k < all->lakes.count; k++)
        lake_fill(&v->plan, all->lakes.at[k], s);
}

static double max_displacement(const void *layer, int depth) {
    return valley_depths_displacement(
        &((const valleys *)layer)->depths, depth,
        (worst_case){.relief = FLT_MAX, .ruggedness = FLT_MAX, .has_water = true});
}

// The relief never changes once it is drawn, and the ruggedness only falls after the last
// depth that follows the network. A finer stream strays from this depth's by less than the window's
// margin.
static double local_displacement(const void *layer, const layer_window *here, double anywhere) {
    const valleys *v = layer;
    int depth = here->area.depth;
    if (depth < v->relief.depth)
        return anywhere;
    worst_case worst = {.ruggedness = FLT_MAX, .has_water = true};
    if (depth < v->depths.last) {
        worst.relief =
            layer_window_interpolate(here, layer_window_range(here, here->channels[RELIEF])).high;
    } else {
        worst.ruggedness =
            layer_window_interpolate(here, layer_window_range(here, here->channels[RUGGED])).high;
        worst.has_water =
            depth < v->depths.last_carved && layer_window_range(here, here->channels[WET]).high > 0;
    }
    double sum = 0;
    while (++depth <= v->depths.finest)
        sum += valley_depths_displacement(&v->depths, depth, worst);
    return sum;
}

// Rough rock and channels may stray from the heights that the network gives.
static interval height_range_of(const void *layer) {
    const valleys *v = layer;
    double beyond = 0;
    for (int depth = min_int(v->depths.last - 1, v->depths.finest); depth <= v->depths.finest;
         depth++)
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
    .revision = 3,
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
