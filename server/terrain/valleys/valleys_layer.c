// The `valleys` layer. It takes over the ground from the layers below at one depth. From there on,
// each depth replaces its heights with the hillslopes of the octave that suits it. The depths that
// are finer than the network only roughen the rock, and sharpen the banks of the water.
#include "server/terrain/valleys/valleys_layer.h"

#include "server/base/random.h"
#include "server/terrain/core/bounds.h"
#include "server/terrain/core/noise.h"
#include "server/terrain/valleys/channels.h"
#include "server/terrain/valleys/hillslopes.h"
#include "server/terrain/valleys/stream_pieces.h"
#include "server/terrain/valleys/trunks.h"

typedef struct {
    valley_plan plan;
    river_network rivers;
    cube_raster relief;
    float greatest_relief;
    int first_depth, last_depth; // that take their heights from the network
    int last_carved;
    octaves roughness;
} valleys;

// ROCK is how much of the ground is bare, from 0 to 1, and DAMP how near it is to a valley's floor.
// OWN is the height without any later layers. RELIEF is at least that of the trunks around.
enum { RELIEF, ROCK, OWN, DAMP, CHANNELS };

// What a depth has worked out for its whole window.
typedef struct {
    hillslopes slopes;
    channels water;
    lake_list lakes;
} gathered;

enum { PIECES_PER_REACH = 8 }; // a power of two, so that they end on nodes

constexpr double DEFAULT_DEPTH = 1800; // metres, on a planet of Earth's size
constexpr double DEFAULT_SPACING = 120;

// A depth moves the ground by at most this many of its octave's typical rises, where the relief is
// RELIEF_SLACK times that of the trunks. The first may move it by FIRST_LIMIT times the relief.
constexpr float LIMIT_IN_RISES = 1.0f;
constexpr float RELIEF_SLACK = 5;
constexpr float FIRST_LIMIT = 1.5f;

// The height up to which a coast is cut, over its relief. The cliff behind takes the second share
// of that height from the slope, and the edge under the water the third.
constexpr float CLIFF_PER_RELIEF = 0.014f;
constexpr float CLIFF_FACE = 0.35f;
constexpr float PLATFORM_EDGE = 2;
constexpr float PLATFORM_SLOPE = 0.1f; // over that of the uncut ground

// Rock shows between these shares of the greatest steepness.
constexpr float ROCK_START = 0.36f;
constexpr float ROCK_SPAN = 0.25f;
// The amplitude of an octave of roughness over its wavelength.
constexpr float SOIL_ROUGHNESS = 0.0015f;
constexpr float BURIED_ROUGHNESS = 0.35f;
constexpr float BURIED_WAVELENGTH = 25;
constexpr float ROCK_ROUGHNESS = 0.17f;

// A channel is carved from this half width on, in spacings, and is complete at the second.
constexpr float THINNEST_CARVED = 0.25f;
constexpr float SPACINGS_PER_NARROWEST = 3;
constexpr float CARVE_LIMIT = 1.2f; // the most by which a depth moves a bank, in spacings

static const setting setting_table[] = {
    {SETTING(valley_settings, depth, SETTING_NUMBER), UNSET, 0, MAX_HEIGHT, "metres"},
    {SETTING(valley_settings, spacing, SETTING_NUMBER), DEFAULT_SPACING, 1, MAX_WAVELENGTH,
     "metres"},
    {SETTING(valley_settings, steepness, SETTING_NUMBER), 0.85, 0.05, 3},
    {0},
};

static bool resolve(void *settings, const layer_scope *scope, problem *why) {
    valley_settings *given = settings;
    default_to(&given->depth, DEFAULT_DEPTH * relief_scale(scope->shape));
    return !scope->repeated || FAIL(why, "may come only once");
}

// A trunk's relief is widened to its depth below the ground, and to the greatest around it.
static void draw_relief(valleys *v) {
    const valley_plan *plan = &v->plan;
    const regions *graph = plan->geo->graph;
    float *own = ALLOCATE(float, graph->count), *widest = ALLOCATE(float, graph->count);
    for (int r = 0; r < graph->count; r++)
        own[r] = fmaxf(plan->trunks[r].relief, fabsf(plan->geo->height[r] - plan->trunks[r].bed));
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
                                                           : ROCK + 1;
}

static const void *gather(const void *layer, window area, bool described, want wanted,
                          arena *scratch) {
    const valleys *v = layer;
    gathered *all = ARENA_ARRAY(scratch, gathered, 1);
    *all = (gathered){};
    if (area.depth < v->first_depth)
        return all;
    if (area.depth <= v->last_depth)
        all->slopes = hillslopes_make(&v->plan, area, scratch);
    bool all_streams = area.depth >= v->last_depth || (described && wanted == WANT_LOOK);
    float thinnest =
        all_streams ? 0 : THINNEST_CARVED * (float)pd_spacing(v->plan.shape, area.depth);
    if (described)
        all->lakes = lakes_near(&v->plan, area, scratch);
    if (area.depth <= v->last_carved || described)
        all->water = channels_near(&v->plan, area, thinnest, scratch);
    return all;
}

// How far a depth that takes its heights from the network may move the ground.
typedef struct {
    float per_relief, greatest;
} limit;

static limit limit_at(const valleys *v, int depth) {
    const valley_plan *plan = &v->plan;
    if (depth == v->first_depth)
        return (limit){.per_relief = FIRST_LIMIT, .greatest = FIRST_LIMIT * v->greatest_relief};
    valley_scale scale = valley_scale_of(plan, depth);
    float edge = LIMIT_IN_RISES * scale.edge;
    float per_relief =
        fminf(FIRST_LIMIT, edge * RELIEF_SLACK * plan->octaves[scale.octave].slope_per_relief);
    return (limit){.per_relief = per_relief,
                   .greatest = fminf(edge * plan->steepness, per_relief * v->greatest_relief)};
}

// Waves cut a platform into a rugged coast, and leave a cliff behind it. Heights keep their order,
// so all that drained still does.
PD_KERNEL(cut_coast, (float sea_level, float *heights, const strip *samples),
          (sea_level, heights, samples)) {
    const float *relief = samples->channels[RELIEF];
    int count = window_samples(samples->area);
    if (sea_level == -INFINITY)
        return;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        float top = 1 + CLIFF_PER_RELIEF * pd_at_least(relief[k], 0),
              above = heights[k] - sea_level;
        float face = above > 0 ? CLIFF_FACE : PLATFORM_EDGE, size = fabsf(above);
        float cut = pd_clamp((top * (1 + face) - size) / face, 0, size);
        heights[k] -= copysignf(cut * (1 - PLATFORM_SLOPE) * (1 - 1 / top), above);
    }
}

PD_KERNEL(follow_hillslopes, (hillslopes from, limit most, const strip *samples),
          (from, most, samples)) {
    strip s = *samples;
    float *own = s.channels[OWN], *relief = s.channels[RELIEF], *rock = s.channels[ROCK];
    const float *height = from.height + s.start, *cover = from.cover + s.start;
    const float *steepness = from.steepness + s.start, *crest = from.crest + s.start;
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        float furthest = pd_clamp(most.per_relief * relief[k], 0, most.greatest);
        float change = pd_clamp(cover[k] * (height[k] - own[k]), -furthest, furthest);
        own[k] += change;
        s.height[k] += change;
        rock[k] = steepness[k] * (0.45f + 0.75f * pd_at_most(crest[k], 1.2f));
    }
    if (s.wanted == WANT_LOOK)
        for (int k = 0; k < s.count; k++)
            s.channels[DAMP][k] =
                pd_mix(s.channels[DAMP][k], 1 - 2 * pd_clamp(crest[k], 0, 1), 0.3f);
}

PD_INLINE float bare_share(float ruggedness) {
    return pd_smoothstep((ruggedness - ROCK_START) * (1 / ROCK_SPAN));
}

// Soil hides the bumps of the rock under it, if they are small enough.
PD_KERNEL(roughen, (const octave *next, const strip *samples), (next, samples)) {
    float wavelength = next->amplitude,
          covered = BURIED_ROUGHNESS * wavelength / (wavelength + BURIED_WAVELENGTH);
    strip s = *samples;
    const float *noise = noise_under(next, samples), *rock = s.channels[ROCK];
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        float soil = SOIL_ROUGHNESS + covered * pd_clamp(rock[k], 0, ROCK_START);
        s.height[k] += wavelength * noise[k] * pd_mix(soil, ROCK_ROUGHNESS, bare_share(rock[k]));
    }
}

// Pulls the ground towards a channel's bed and banks. Under the sea or a lake it only lowers.
PD_KERNEL(carve, (const valleys *v, channels water, const strip *samples), (v, water, samples)) {
    strip s = *samples;
    valley_scale scale = valley_scale_of(&v->plan, s.area.depth);
    float most = CARVE_LIMIT * scale.spacing, inverse_reach = 1 / (BANK_REACH * scale.edge);
    const float *outside = water.outside + s.start, *bank = water.bank + s.start,
                *half_width = water.half_width + s.start;
    float least_pull = s.area.depth >= v->last_depth;
    float *rock = s.channels[ROCK], *changes = s.spare;
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        float across = pd_clamp(1 + outside[k] / (half_width[k] + FLT_MIN), 0, BANK_EDGE);
        float resolved = pd_smoothstep(half_width[k] / (THINNEST_CARVED * scale.spacing) - 1);
        float wanted = bank[k] + resolved * channel_depth(half_width[k]) *
                                     (across * across - BANK_EDGE * BANK_EDGE);
        float pull =
            pd_at_least(resolved, least_pull) *
            (1 - pd_smoothstep((outside[k] - (BANK_EDGE - 1) * half_width[k]) * inverse_reach));
        changes[k] = pd_clamp(pull * (float)(wanted - s.height[k]), -most, most);
        s.height[k] += changes[k];
        rock[k] *= 1 - pull;
    }
    if (s.area.depth <= v->last_depth)
        for (int k = 0; k < s.count; k++)
            s.channels[OWN][k] += changes[k];
}

static void refine(const void *layer, const strip *s) {
    const valleys *v = layer;
    const gathered *all = s->gathered;
    int depth = s->area.depth;
    if (depth == v->relief.depth)
        cube_raster_add(&v->relief, s->area, s->channels[RELIEF]);
    if (depth == v->plan.guide.depth)
        cube_raster_add(&v->plan.guide, s->area, s->channels[OWN]);
    if (all->slopes.height) {
        cut_coast(v->plan.sea_level, all->slopes.height + s->start, s);
        follow_hillslopes(all->slopes, limit_at(v, depth), s);
    }
    if (all->water.outside)
        cut_coast(v->plan.sea_level, all->water.bank + s->start, s);
    for (int k = v->roughness.first[depth]; k < v->roughness.first[depth + 1]; k++)
        roughen(&v->roughness.at[k], s);
    if (all->water.outside && depth <= v->last_carved)
        carve(v, all->water, s);
}

PD_KERNEL(fill_channels, (const valleys *v, channels water, const strip *samples),
          (v, water, samples)) {
    strip s = *samples;
    float spacing = (float)pd_spacing(v->plan.shape, s.area.depth);
    const float *outside = water.outside + s.start, *bank = water.bank + s.start,
                *half_width = water.half_width + s.start;
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        bool wet = (outside[k] < 0.3f * half_width[k]) & (half_width[k] > 1.1f * spacing);
        double here = wet ? bank[k] - valley_freeboard(half_width[k]) : -INFINITY;
        s.about.water[k] = here > s.about.water[k] ? here : s.about.water[k];
    }
    if (s.wanted < WANT_LOOK)
        return;
    float per_half_width = (float)(2 / (v->plan.water.width * WIDTH_PER_ROOT_FLOW));
    float inverse_reach = 1 / (BANK_REACH * valley_scale_of(&v->plan, s.area.depth).edge);
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        float share = half_width[k] / spacing;
        float line = 1 - pd_smoothstep((outside[k] + 0.4f * half_width[k]) / spacing);
        s.about.river[k] =
            pd_clamp(1.6f * sqrtf(share) - 0.1f, 0, 1) * line * (1 - pd_smoothstep(share - 1.6f));
        float root = half_width[k] * per_half_width;
        s.about.flow[k] = line > 0.5f ? root * root : 0;
        float near = 1 - pd_smoothstep(outside[k] * inverse_reach);
        s.about.damp[k] = pd_mix(s.about.damp[k], 1, near * pd_at_most(3 * sqrtf(sqrtf(share)), 1));
    }
}

PD_KERNEL(fill_lake, (const valleys *v, const lake *l, const strip *samples), (v, l, samples)) {
    strip s = *samples;
    pd_vec3 middle = l->at;
    double chord = l->radius / v->plan.radius, level = l->level;
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        pd_vec3 apart = pd_sub(vectors_get(s.direction, k), middle);
        double here = pd_dot(apart, apart) < chord * chord ? level : -INFINITY;
        s.about.water[k] = here > s.about.water[k] ? here : s.about.water[k];
    }
}

PD_KERNEL(describe_landforms, (const valleys *v, const strip *samples), (v, samples)) {
    strip s = *samples;
    const float *relief = s.channels[RELIEF], *rock = s.channels[ROCK], *damp = s.channels[DAMP];
    float sea_level = v->plan.sea_level;
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        float beach = pd_clamp(0.004f * relief[k], 0.25f, 2.2f);
        s.about.bare[k] = bare_share(rock[k]);
        s.about.damp[k] = pd_clamp(damp[k], -1, 1);
        s.about.sand[k] = 1 - pd_smoothstep(2 * ((float)s.height[k] - sea_level) / beach - 1);
    }
}

static void describe(const void *layer, const strip *s) {
    const valleys *v = layer;
    const gathered *all = s->gathered;
    if (s->wanted == WANT_LOOK)
        describe_landforms(v, s);
    if (all->water.outside)
        fill_channels(v, all->water, s);
    for (int k = 0; k < all->lakes.count; k++)
        fill_lake(v, all->lakes.at[k], s);
}

static double roughness_and_carving(const valleys *v, int depth) {
    bool carved = depth >= v->first_depth && depth <= v->last_carved;
    return ROCK_ROUGHNESS * octaves_amplitude(&v->roughness, depth) +
           (carved ? CARVE_LIMIT * pd_spacing(v->plan.shape, depth) : 0);
}

static double max_displacement(const void *layer, int depth) {
    const valleys *v = layer;
    bool followed = depth >= v->first_depth && depth <= v->last_depth;
    return roughness_and_carving(v, depth) + (followed ? limit_at(v, depth).greatest : 0);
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
