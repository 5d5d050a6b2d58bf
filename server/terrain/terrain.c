#include "server/terrain/terrain.h"

#include "server/base/alloc.h"
#include "server/base/random.h"
#include "server/terrain/bounds.h"
#include "server/terrain/caves.h"
#include "server/terrain/geography.h"
#include "server/terrain/synthesis.h"

#include <assert.h>

// Each depth's relief over its spacing, summed. Below this, a tile spans under 2^31 height steps,
// which is what .ptile can hold.
#define MAX_STEEPNESS 2500.0

void terrain_init(terrain *ground) {
    ground->sea_level = UNSET;
    ground->unresolved = INFINITY;
    ground->steered_from = MAX_DEPTH;
    settings_reset(region_settings, &ground->region_options);
}

void *terrain_add_layer(terrain *ground, const layer_type *type) {
    assert(ground->layer_count < COUNT_OF(ground->layers));
    terrain_layer *added = &ground->layers[ground->layer_count++];
    *added =
        (terrain_layer){.type = type, .state = allocate(type->size), .steering_set = NO_STEERING};
    settings_reset(type->settings, added->state);
    return added->state;
}

// Layers are told apart by type and by count within it, so adding one leaves other types alone.
static uint64_t layer_seed(const terrain *ground, int index) {
    uint64_t seed = ground->seed;
    for (int k = 0; k <= index; k++)
        if (ground->layers[k].type == ground->layers[index].type)
            seed = random_branch(seed, ground->layers[k].type->name);
    return seed;
}

double terrain_reach(const terrain *ground, int depth) {
    double reach = 0;
    for (const terrain_layer *l = ground->layers; l < ground->layers + ground->layer_count; l++)
        reach += l->type->reach ? l->type->reach(l->state, depth) : 0;
    return reach;
}

static bool sum_remaining(terrain *ground, problem *why) {
    double steepness = 0;
    for (int depth = terrain_finest_depth(ground); depth >= BASE_DEPTH; depth--) {
        double reach = terrain_reach(ground, depth);
        steepness += reach / pd_spacing(ground->shape, depth);
        ground->remaining[depth - 1] = ground->remaining[depth] + UPSAMPLE_OVERSHOOT * reach;
    }
    if (steepness > MAX_STEEPNESS)
        return FAIL(why,
                    "terrain: too steep, with slopes of up to %.0f to 1 (at most %.0f to 1); lower "
                    "a gain, an amplitude, a scale or max_level",
                    steepness, MAX_STEEPNESS);
    return true;
}

// The part of what remains below level 0 that cannot widen the planet's range.
static double levelling_reach(const terrain *ground) {
    double sum = 0;
    for (const terrain_layer *l = ground->layers; l < ground->layers + ground->layer_count; l++)
        for (int depth = PD_TILE_DEPTH + 1;
             l->type->levelling && depth <= terrain_finest_depth(ground); depth++)
            sum += l->type->reach(l->state, depth);
    return sum;
}

// Level 0 bounds all that is finer. The coarser grids of the first meshes count by themselves.
static void survey_face(terrain *ground, int face, int depth, arena *scratch) {
    window area = window_of_tile((pd_tile){.face = face}, depth);
    patch samples = synthesise(ground, window_grow(area, MAX_MARGIN), WANT_HEIGHT, scratch);
    if (depth == PD_TILE_DEPTH) {
        bounds extent = bounds_of_window(ground, &samples, area);
        double spare = levelling_reach(ground);
        ground->min_height = fmin(ground->min_height, extent.min_height + spare);
        ground->max_height = fmax(ground->max_height, extent.max_height - spare);
    }
    for (int j = 0; j < area.rows; j++) {
        for (int i = 0; i < area.columns; i++) {
            double height = samples.height[patch_index(&samples, i, j)];
            if (height < ground->relief.lowest)
                ground->relief.lowest = height;
            if (height > ground->relief.highest) {
                ground->relief.highest = height;
                ground->summit =
                    pd_grid_to_direction(ground->shape.mapping, (pd_grid_point){face, depth, i, j});
            }
        }
    }
    arena_rewind(scratch, 0);
}

static void survey(terrain *ground) {
    arena scratch = arena_create();
    ground->relief = (struct relief){INFINITY, -INFINITY};
    ground->min_height = INFINITY;
    ground->max_height = -INFINITY;
    for (int depth = PD_MESH_DEPTH; depth <= PD_TILE_DEPTH; depth++)
        for (int face = 0; face < PD_FACES; face++)
            survey_face(ground, face, depth, &scratch);
    ground->min_height = fmin(ground->min_height, ground->relief.lowest);
    ground->max_height =
        fmax(fmax(ground->max_height, ground->relief.highest), ceil(ground->sea_level));
    arena_destroy(&scratch);
}

// While a layer is prepared, the terrain counts only those before it.
static bool prepare_layer(terrain *ground, int index, problem *why) {
    int count = ground->layer_count;
    terrain_layer *next = &ground->layers[index];
    layer_context context = {.shape = ground->shape,
                             .finest = terrain_finest_depth(ground),
                             .seed = layer_seed(ground, index),
                             .steers = next->steering_set != NO_STEERING,
                             .below = ground};
    ground->layer_count = index;
    bool prepared = next->type->prepare(next->state, &context, why);
    ground->layer_count = count;
    if (!prepared)
        return FAIL_WITHIN(why, "terrain[%d]: %s ", index, next->type->name);
    for (int depth = BASE_DEPTH; next->type->steered && depth < ground->steered_from; depth++)
        if (next->type->reach(next->state, depth) > 0)
            ground->steered_from = depth;

    next->first_channel = ground->channel_count;
    ground->channel_count += layer_channels(next, BASE_DEPTH, WANT_LOOK);
    if (ground->channel_count > MAX_CHANNELS)
        return FAIL(why, "terrain[%d]: the layers together are too many for one planet", index);
    for (int c = next->first_channel; c < ground->channel_count; c++)
        next->channel_mask |= UINT64_C(1) << c;
    for (want wanted = WANT_HEIGHT; wanted <= WANT_LOOK; wanted++) {
        for (int depth = BASE_DEPTH; depth <= MAX_DEPTH; depth++) {
            for (int c = 0; c < layer_channels(next, depth, wanted); c++)
                ground->live[wanted][depth] |= UINT64_C(1) << (next->first_channel + c);
        }
    }
    return true;
}

// One filter interpolates the sum of all layers. The first layer with heights chooses it, so that
// adding a layer leaves the ground of those before it alone.
static filter choose_filter(const terrain *ground) {
    for (const terrain_layer *l = ground->layers; l < ground->layers + ground->layer_count; l++)
        if (l->type->reach)
            return l->type->smooth ? FILTER_NARROW : FILTER_WIDE;
    return FILTER_NARROW;
}

// The sets of steering take the first channels.
static bool plan_steering(terrain *ground, problem *why) {
    terrain_layer *end = ground->layers + ground->layer_count;
    int sets = 0;
    for (const terrain_layer *l = ground->layers; l < end; l++)
        sets += l->type->steered;
    ground->channel_count = sets * STEERING_CHANNELS;
    if (ground->channel_count >= MAX_CHANNELS)
        return FAIL(why, "terrain: the layers together are too many for one planet");

    int steered_before = 0;
    for (terrain_layer *l = ground->layers; l < end; l++) {
        int set = l->type->steers_back && steered_before > 0 ? steered_before - 1 : steered_before;
        l->steering_set = set < sets ? set : NO_STEERING;
        steered_before += l->type->steered;
    }
    for (want wanted = WANT_HEIGHT; wanted <= WANT_LOOK; wanted++)
        for (int depth = BASE_DEPTH; depth <= MAX_DEPTH; depth++)
            ground->live[wanted][depth] = (UINT64_C(1) << ground->channel_count) - 1;
    return true;
}

static bool prepare_layers(terrain *ground, problem *why) {
    ground->filter = choose_filter(ground);
    for (int k = 0; k < ground->layer_count; k++)
        ground->dyed |= ground->layers[k].type->dyes;
    if (!plan_steering(ground, why))
        return false;
    terrain_add_layer(ground, &tint_layer);
    for (int k = 0; k < ground->layer_count; k++) {
        if (!prepare_layer(ground, k, why))
            return false;
        if (ground->layers[k].type == &tint_layer && ground->geography)
            terrain_add_layer(ground, &moisture_layer);
    }
    return true;
}

bool terrain_prepare(terrain *ground, problem *why) {
    if (!prepare_layers(ground, why) || !sum_remaining(ground, why))
        return false;
    survey(ground);

    double core = terrain_core(ground->shape);
    if (ground->min_height < core)
        return FAIL(why,
                    "terrain: may sink %.6g m, and this planet has room for %.6g m; lower an "
                    "amplitude or raise the radius",
                    -ground->min_height, -core);
    if (ground->caves) {
        ground->min_height =
            fmax(core, fmin(ground->min_height - ground->caves->below, ground->caves->lowest));
        ground->max_height += ground->caves->above;
    }
    return true;
}

void terrain_release(terrain *ground) {
    for (const terrain_layer *l = ground->layers; l < ground->layers + ground->layer_count; l++) {
        if (l->type->release)
            l->type->release(l->state);
        deallocate(l->state);
    }
    geography_destroy(ground->geography);
}
