// What a terrain layer must provide. A new layer is one file and one row in layer.c.
//
// A grid of depth d has 2^d cells along a face, and level L is depth L + PD_TILE_DEPTH. Synthesis
// visits each depth from BASE_DEPTH on, coarse to fine. It interpolates the samples of the depth
// before, then lets each layer in turn add the detail that this depth can carry. A layer's work
// must be pointwise: a sample's new values follow from its direction and its old values alone.
// That keeps tiles seamless and independent of the window that they are computed in.
#ifndef LAYER_H
#define LAYER_H

#include "common/shape.h"
#include "common/simd.h"
#include "server/base/setting.h"
#include "server/terrain/window.h"

#define EARTH_RADIUS 6371000.0

// How much is asked of each sample. Each includes those before it.
typedef enum { WANT_HEIGHT, WANT_WATER, WANT_LOOK } want;

// What there is to know of the ground beside its height. Arrays that are not wanted are NULL.
typedef struct {
    double *water; // the level of any water here, which shows where it is above the ground
    // The look:
    float *river;       // 0..1: how much of the sample is a river too narrow to show in `water`
    float *tint;        // noise of about -1..1, with detail at every level
    float *temperature; // degrees Celsius
    float *moisture;    // 0..1
    float *grain;       // like the tint, but of the last few levels only
    // Colour that layers lay over the gradients: red, green and blue to 255, times the fourth, its
    // cover. They are NULL unless a layer dyes.
    float *dye[4];
} attributes;

PD_INLINE void dye_over(const attributes *a, int index, float red, float green, float blue,
                        float cover) {
    const float coat[] = {red, green, blue, 1};
    for (int c = 0; c < 4; c++)
        a->dye[c][index] = pd_mix(a->dye[c][index], coat[c], cover);
}

// The steering: the slope so far, as a vector in the planet frame, and how rugged the ground should
// be, from 0 to 1. Each steered layer has a set of these channels, to which it and the layers since
// the steered one before it add. It reads the sum of the sets so far, so later layers cannot steer
// it.
enum { SLOPE_X, SLOPE_Y, SLOPE_Z, RUGGEDNESS, STEERING_CHANNELS };

// A run of samples, short enough to stay in the CPU's first cache.
typedef struct {
    window area;
    want wanted;
    int count; // the area's samples and some padding; there is room for whole PD_LANES
    vectors direction;
    double *height;
    float *spare; // a value for each sample, for any use within one call
    // The layer's own values at each sample. They start at 0 and are interpolated like heights.
    float *const *channels;
    float *const *steering; // NULL unless this layer is steered, or steers another
    bool steering_read;     // by any layer, at this depth or before
    // `refine` may set this if the layer has nothing more to do here, at any finer depth.
    bool *spent;
    attributes about; // for `describe`
} strip;

typedef struct {
    pd_shape shape;
    int finest; // the depth of max_level
    uint64_t seed;
    bool steers; // whether its strips have steering
    // The planet with only the layers before this one. The layer may add to its geography.
    struct terrain *below;
} layer_context;

// `layer` is a struct of the type's own, which holds its settings and what it derives from them.
typedef struct {
    const char *name;
    // Part of the version of each planet that has the layer. Raise it when the layer's output
    // changes.
    int revision;
    const setting *settings;
    size_t size;
    // Runs once for each planet. After it, the layer is only read, by many threads.
    bool (*prepare)(void *layer, const layer_context *context, problem *why);

    // The rest may be NULL.

    void (*refine)(const void *layer, const strip *samples);
    // The most by which `refine` moves a height at this depth.
    double (*reach)(const void *layer, int depth);
    // How many of its channels the layer needs from this depth on. It never grows with depth.
    int (*channels)(const void *layer, int depth, want wanted);
    // Changes the attributes that are wanted, once the heights are final.
    void (*describe)(const void *layer, const strip *samples);
    // Frees what `prepare` allocated, even if it failed or never ran.
    void (*release)(void *layer);
    // Whether the layer reads the steering, and whether it keeps the slope up to date by itself.
    // If it does not, synthesis measures its slope, at four times the cost.
    bool steered, keeps_slope;
    bool
        steers_back; // it adds to the steering of the last steered layer before it, if there is one
    bool dyes;
    bool levelling; // it makes no height beyond the range that the planet has without it
    bool smooth;    // its heights have no wave shorter than five samples
} layer_type;

// Ended by NULL.
extern const layer_type *const layer_types[];

// No config names these. Every planet ends with the tint, and those with regions have moisture.
// They have no revision of their own: COLOUR_REVISION covers the tint, and the layers that make
// regions cover the moisture.
extern const layer_type tint_layer, moisture_layer;

extern const setting no_settings[];

// NULL when there is none.
const layer_type *layer_type_named(const char *name);

static inline void default_to(double *value, double otherwise) {
    *value = isnan(*value) ? otherwise : *value;
}

// Default heights are Earth's, times this. Smaller bodies get lower relief, but steeper.
static inline double relief_scale(pd_shape shape) {
    return fmin(1, sqrt(shape.radius / EARTH_RADIUS));
}

// Limits that the layers' settings share, in metres.
#define MIN_WAVELENGTH 0.001
#define MAX_WAVELENGTH 1e9
#define MAX_HEIGHT 1e7

#endif
