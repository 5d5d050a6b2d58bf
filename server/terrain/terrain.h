// A planet's ground: a shape and a stack of layers, which yield heights for any window.
#ifndef TERRAIN_H
#define TERRAIN_H

#include "server/graph/regions.h"
#include "server/terrain/layer.h"
#include "server/terrain/upsample.h"

// Part of every planet's version. Raise it when output changes through code that all layers rest
// on, such as synthesis, noise, bounds or the mappings.
enum { TERRAIN_REVISION = 2 };

enum { MAX_LAYERS = 32, MAX_CHANNELS = 64, NO_STEERING = -1 };

typedef struct {
    const layer_type *type;
    void *state;
    int first_channel;
    int steering_set; // the set of steering channels that it adds to, or NO_STEERING
    uint64_t channel_mask;
} terrain_layer;

// A zeroed terrain is filled in, given its layers and prepared. From then on it is read-only.
typedef struct terrain {
    pd_shape shape;
    int max_level;
    uint64_t seed;
    double sea_level; // NaN for none
    region_options region_options;
    terrain_layer layers[MAX_LAYERS + 2]; // terrain_prepare adds the last two
    int layer_count;

    // Derived by terrain_prepare.
    int channel_count;
    uint64_t live[WANT_LOOK + 1][MAX_DEPTH + 1]; // a bit for each channel that a depth carries
    filter filter;
    bool dyed;
    int steered_from;  // the first depth at which a layer reads the steering
    double unresolved; // the longest wave that stored relief lacks, or INFINITY; later layers start
                       // there
    struct geography *geography;     // NULL unless a layer needs regions
    const struct caves *caves;       // NULL without that layer, which owns them
    double remaining[MAX_DEPTH + 1]; // how far all finer depths together can move the ground
    double min_height, max_height;   // of everything, caves included
    struct relief {
        double lowest, highest;
    } relief;       // of the heights at level 0
    pd_vec3 summit; // the direction of the highest ground at level 0
} terrain;

// Gives a zeroed terrain its defaults.
void terrain_init(terrain *ground);

// Returns the new layer's settings, at their initial values. There must be room for it.
void *terrain_add_layer(terrain *ground, const layer_type *type);

// The most by which the layers together move a height at one depth.
double terrain_reach(const terrain *ground, int depth);

// Fails on ground too steep or too deep for its planet.
bool terrain_prepare(terrain *ground, problem *why);

void terrain_release(terrain *ground);

static inline int layer_channels(const terrain_layer *l, int depth, want wanted) {
    return l->type->channels ? l->type->channels(l->state, depth, wanted) : 0;
}

// Whether any layer that has been prepared so far reads the steering.
static inline bool terrain_reads_steering(const terrain *ground) {
    return ground->steered_from < MAX_DEPTH;
}

// No surface lies below this height, a tenth short of where the spheroid's normals cross.
static inline double terrain_core(pd_shape shape) {
    return -0.9 * shape.polar_radius * shape.polar_radius / shape.radius;
}

// The level of the finest meshes, chunks and textures.
static inline int terrain_finest_mesh(const terrain *ground) {
    return ground->max_level + PD_MESH_EXTRA_LEVELS;
}

static inline int terrain_finest_depth(const terrain *ground) {
    return ground->max_level + PD_TILE_DEPTH;
}

#endif
