#include "server/terrain/core/terrain.h"

#include "server/base/random.h"

#define TOO_MANY "the layers together are too many for one planet"

// One filter interpolates the sum of all layers. The first layer with heights chooses it, so that
// adding a layer leaves the ground of those before it alone.
static filter choose_filter(const terrain_definition *definition) {
    for (int k = 0; k < definition->layer_count; k++)
        if (definition->layers[k].type->max_displacement)
            return definition->layers[k].type->smooth ? FILTER_NARROW : FILTER_WIDE;
    return FILTER_NARROW;
}

// The sets of steering take the first channels.
bool terrain_begin(const terrain_definition *definition, terrain *out, problem *why) {
    *out = (terrain){.shape = definition->shape,
                     .max_level = definition->max_level,
                     .seed = definition->seed,
                     .sea_level = definition->sea_level,
                     .filter = choose_filter(definition),
                     .steered_from = MAX_DEPTH};
    for (int k = 0; k < definition->layer_count; k++)
        out->steering_sets += definition->layers[k].type->steered;
    out->channel_count = out->steering_sets * STEERING_CHANNELS;
    if (out->channel_count >= MAX_CHANNELS)
        return FAIL(why, "terrain: " TOO_MANY);
    for (want wanted = WANT_HEIGHT; wanted <= WANT_LOOK; wanted++)
        for (int depth = BASE_DEPTH; depth <= MAX_DEPTH; depth++)
            out->live[wanted][depth] = (UINT64_C(1) << out->channel_count) - 1;
    return true;
}

// Layers are told apart by type and by count within it, so adding one leaves other types alone.
static uint64_t next_seed(const terrain *ground, const layer_type *type) {
    uint64_t seed = random_branch(ground->seed, type->name);
    for (int k = 0; k < ground->layer_count; k++)
        if (ground->layers[k].type == type)
            seed = random_branch(seed, type->name);
    return seed;
}

static int next_steering_set(const terrain *ground, const layer_type *type) {
    int set = 0;
    for (int k = 0; k < ground->layer_count; k++)
        set += ground->layers[k].type->steered;
    if (type->steers_back && set > 0)
        set--;
    return set < ground->steering_sets ? set : NO_STEERING;
}

static bool assign_channels(terrain *ground, terrain_layer *added, problem *why) {
    added->first_channel = ground->channel_count;
    ground->channel_count += layer_channels(added, BASE_DEPTH, WANT_LOOK);
    if (ground->channel_count > MAX_CHANNELS)
        return FAIL(why, TOO_MANY);
    for (int c = added->first_channel; c < ground->channel_count; c++)
        added->channel_mask |= UINT64_C(1) << c;
    for (want wanted = WANT_HEIGHT; wanted <= WANT_LOOK; wanted++)
        for (int depth = BASE_DEPTH; depth <= MAX_DEPTH; depth++)
            for (int c = 0; c < layer_channels(added, depth, wanted); c++)
                ground->live[wanted][depth] |= UINT64_C(1) << (added->first_channel + c);
    return true;
}

static double max_displacement_of(const terrain_layer *l, int depth) {
    return l->type->max_displacement && depth <= l->last_depth
               ? l->type->max_displacement(l->state, depth)
               : 0;
}

double terrain_max_displacement(const terrain *ground, int depth) {
    double sum = 0;
    for (int k = 0; k < ground->layer_count; k++)
        sum += max_displacement_of(&ground->layers[k], depth);
    return sum;
}

static void sum_displacement(terrain *ground) {
    for (int depth = terrain_finest_depth(ground); depth >= BASE_DEPTH; depth--) {
        ground->remaining[depth - 1] =
            ground->remaining[depth] + UPSAMPLE_OVERSHOOT * terrain_max_displacement(ground, depth);
        for (terrain_layer *l = ground->layers; l < ground->layers + ground->layer_count; l++) {
            double own = max_displacement_of(l, depth);
            l->remaining[depth - 1] = l->remaining[depth] + UPSAMPLE_OVERSHOOT * own;
            if (l->type->steered && own > 0 && depth < ground->steered_from)
                ground->steered_from = depth;
        }
    }
}

bool terrain_add_layer(terrain *ground, layer_definition layer, layer_context inputs,
                       problem *why) {
    terrain_layer next = {.type = layer.type,
                          .state = allocate(layer.type->size),
                          .last_depth = MAX_DEPTH,
                          .steering_set = next_steering_set(ground, layer.type)};
    inputs.below = ground;
    inputs.seed = next_seed(ground, layer.type);
    inputs.steers = next.steering_set != NO_STEERING;
    layer.type->prepare(next.state, layer.settings, &inputs);

    terrain_layer *added = &ground->layers[ground->layer_count++];
    *added = next;
    ground->has_landforms |= layer.type->has_landforms;
    ground->dyed |= layer.type->dyes;
    if (layer.type->takes_over_after)
        for (terrain_layer *l = ground->layers; l < added; l++)
            l->last_depth = layer.type->takes_over_after(added->state);
    sum_displacement(ground);
    return assign_channels(ground, added, why);
}

const terrain_layer *terrain_find_layer(const terrain *ground, const layer_type *type) {
    for (int k = 0; k < ground->layer_count; k++)
        if (ground->layers[k].type == type)
            return &ground->layers[k];
    return nullptr;
}

void terrain_release(terrain *ground) {
    for (const terrain_layer *l = ground->layers; l < ground->layers + ground->layer_count; l++) {
        if (l->type->release)
            l->type->release(l->state);
        deallocate(l->state);
    }
}
