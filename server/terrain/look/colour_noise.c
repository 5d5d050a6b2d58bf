// The noise that breaks up colours. Each level adds an octave to the last, so the pattern sharpens
// as a client descends, and never jumps.
#include "server/terrain/core/noise.h"
#include "server/terrain/core/terrain.h"
#include "server/terrain/look/implicit_layers.h"

enum { TINT, GRAIN, CHANNELS };

constexpr double WAVELENGTH_IN_RADII = 0.1;
constexpr double AMPLITUDE = 0.3;
constexpr double GAIN = 0.99;
constexpr float GRAIN_MEMORY = 0.8f; // the share of the grain that each octave keeps

// Textures go two levels past the heights, and so does this.
static void prepare(void *layer, const void *settings, const layer_context *context) {
    octaves_plan(layer,
                 (spectrum){.wavelength = WAVELENGTH_IN_RADII * context->below->shape.radius,
                            .amplitude = AMPLITUDE,
                            .gain = GAIN},
                 SPACINGS_PER_CELL, context->below->shape,
                 terrain_finest_depth(context->below) + PD_MESH_EXTRA_LEVELS, context->seed);
}

static int channels(const void *layer, int depth, want wanted) {
    return wanted == WANT_LOOK ? CHANNELS : 0;
}

PD_KERNEL(add_octave, (const octave *next, const strip *samples), (next, samples)) {
    octave o = *next;
    strip s = *samples;
    const float *noise = noise_under(next, samples);
    float *tint = s.channels[TINT], *grain = s.channels[GRAIN];
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        tint[k] += o.amplitude * noise[k];
        grain[k] = GRAIN_MEMORY * grain[k] + noise[k];
    }
}

static void refine(const void *layer, const strip *samples) {
    if (samples->wanted < WANT_LOOK)
        return;
    const octaves *plan = layer;
    int depth = samples->area.depth;
    for (int k = plan->first[depth]; k < plan->first[depth + 1]; k++)
        add_octave(&plan->at[k], samples);
}

static void describe(const void *layer, const strip *samples) {
    if (samples->wanted < WANT_LOOK)
        return;
    size_t size = (size_t)samples->count * sizeof(float);
    memcpy(samples->about.tint, samples->channels[TINT], size);
    memcpy(samples->about.grain, samples->channels[GRAIN], size);
}

const layer_type tint_layer = {
    .name = "tint",
    .size = sizeof(octaves),
    .prepare = prepare,
    .refine = refine,
    .channels = channels,
    .describe = describe,
};
