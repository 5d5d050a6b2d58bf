// A planet's ground: a shape and a stack of layers, which yield heights for any window.
#ifndef TERRAIN_H
#define TERRAIN_H

#include "server/terrain/layer.h"

// Part of every planet's version. Raise it whenever a definition would yield other bytes.
enum { GENERATOR_REVISION = 1 };

enum { MAX_LAYERS = 32, MAX_CHANNELS = 96 };

typedef struct {
    const layer_type *type;
    void *state;
    int first_channel;
} layer;

// A zeroed terrain is filled in, given its layers and prepared. From then on it is read-only.
typedef struct {
    pd_shape shape;
    int max_level;
    uint64_t seed;
    double sea_level;             // NaN for none
    layer layers[MAX_LAYERS + 1]; // terrain_prepare adds the tint
    int layer_count;

    // Derived by terrain_prepare.
    int channel_count;
    double remaining[MAX_DEPTH + 1]; // how far all finer depths together can move the ground
    double min_height, max_height;
    pd_vec3 summit; // the direction of the highest ground at level 0
} terrain;

// Returns the new layer's settings, at their initial values. There must be room for it.
void *terrain_add_layer(terrain *ground, const layer_type *type);

// Fails on ground too steep or too deep for its planet.
bool terrain_prepare(terrain *ground, problem *why);

void terrain_release(terrain *ground);

static inline int layer_channels(const layer *l, int depth, want wanted) {
    return l->type->channels ? l->type->channels(l->state, depth, wanted) : 0;
}

static inline int terrain_finest_depth(const terrain *ground) {
    return ground->max_level + PD_TILE_DEPTH;
}

#endif
