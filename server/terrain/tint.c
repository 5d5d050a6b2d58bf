// The noise that breaks up colours. Each level adds an octave to the last, so the pattern sharpens
// as a client descends, and never jumps.
#include "server/terrain/layer.h"
#include "server/terrain/noise.h"

enum { TINT, CHANNELS };

#define WAVELENGTH_IN_RADII 0.1
#define AMPLITUDE 0.3
#define GAIN 0.99

static const setting no_settings[] = {{0}};

// Textures go two levels past the heights, and so does this.
static void prepare(void *layer, const layer_context *context) {
    octaves_plan(layer, (spectrum){WAVELENGTH_IN_RADII * context->shape.radius, AMPLITUDE, GAIN},
                 SPACINGS_PER_CELL, context->shape, context->finest + PD_MESH_EXTRA_LEVELS,
                 context->seed);
}

static int channels(const void *layer, int depth, want wanted) {
    return wanted == WANT_LOOK ? CHANNELS : 0;
}

static void refine(const void *layer, const strip *samples) {
    if (samples->wanted == WANT_LOOK)
        octaves_add(layer, samples, samples->channels[TINT]);
}

static void describe(const void *layer, const strip *samples) {
    if (samples->wanted == WANT_LOOK)
        memcpy(samples->about.tint, samples->channels[TINT],
               (size_t)samples->count * sizeof(float));
}

const layer_type tint_layer = {"tint", no_settings, sizeof(octaves), prepare,
                               refine, NULL,        channels,        describe};
