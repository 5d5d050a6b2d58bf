// A planet's ground: a shape and a stack of prepared layers, which yield heights for any window.
#ifndef TERRAIN_H
#define TERRAIN_H

#include "server/terrain/core/layer.h"

// Part of every planet's version. Raise it when output changes through code that all layers rest
// on, such as synthesis, noise, bounds or the mappings.
enum { TERRAIN_REVISION = 3 };

enum { MAX_LAYERS = 32, MAX_LOOK_LAYERS = 2, MAX_CHANNELS = 64, NO_STEERING = -1 };

typedef struct {
    const layer_type *type;
    void *settings;
} layer_definition;

// The part of a definition that shapes the ground.
typedef struct {
    pd_shape shape;
    int max_level;
    uint64_t seed;
    double sea_level; // NaN for none
    layer_definition layers[MAX_LAYERS];
    int layer_count;
} terrain_definition;

typedef struct {
    const layer_type *type;
    void *state;
    int last_depth; // at which it is refined
    int first_channel;
    uint64_t channel_mask;
    int steering_set;                // the set of steering channels that it adds to, or NO_STEERING
    double remaining[MAX_DEPTH + 1]; // how far its finer depths together can move the ground
} terrain_layer;

// It can be sampled after each layer that is added, and is only read once all have been.
typedef struct terrain {
    pd_shape shape;
    int max_level;
    uint64_t seed;
    double sea_level; // NaN for none
    filter filter;
    int steering_sets;

    terrain_layer layers[MAX_LAYERS + MAX_LOOK_LAYERS];
    int layer_count;
    int channel_count;
    uint64_t live[WANT_LOOK + 1][MAX_DEPTH + 1]; // a bit for each channel that a depth carries
    bool dyed, has_landforms;
    int steered_from;                // the first depth at which a layer reads the steering
    double remaining[MAX_DEPTH + 1]; // how far all finer depths together can move the ground
} terrain;

// The bare spheroid, ready for the definition's layers. Release `out` whatever the result.
bool terrain_begin(const terrain_definition *definition, terrain *out, problem *why);

// Prepares a layer over those so far. `inputs` need only the regions and the geography. It fails if
// the layers need too many channels.
bool terrain_add_layer(terrain *ground, layer_definition layer, layer_context inputs, problem *why);

void terrain_release(terrain *ground);

// The first layer of this type, or null.
const terrain_layer *terrain_find_layer(const terrain *ground, const layer_type *type);

// The most by which the layers together move a height at one depth.
double terrain_max_displacement(const terrain *ground, int depth);

static inline int layer_channels(const terrain_layer *l, int depth, want wanted) {
    return l->type->channels ? l->type->channels(l->state, depth, wanted) : 0;
}

// Whether any layer so far reads the steering.
static inline bool terrain_reads_steering(const terrain *ground) {
    return ground->steered_from < MAX_DEPTH;
}

// No surface lies below this height, a tenth short of where the spheroid's normals cross.
static inline double terrain_core(pd_shape shape) {
    const double share = 0.9;
    return -share * shape.polar_radius * shape.polar_radius / shape.radius;
}

// The level of the finest meshes, chunks and textures.
static inline int terrain_finest_mesh(const terrain *ground) {
    return ground->max_level + PD_MESH_EXTRA_LEVELS;
}

static inline int terrain_finest_depth(const terrain *ground) {
    return ground->max_level + PD_TILE_DEPTH;
}

#endif
