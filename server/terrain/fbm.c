// The `fbm` layer: octaves of noise, summed.
#include "server/terrain/layer.h"
#include "server/terrain/noise.h"
#include "server/terrain/terrain.h"

typedef struct {
    double wavelength, amplitude, gain;
    octaves octaves;
} fbm;

#define DEFAULT_WAVELENGTH_IN_RADII 1.0
#define DEFAULT_AMPLITUDE_IN_WAVELENGTHS 0.001
#define DETAIL_AMPLITUDE_IN_WAVELENGTHS 0.004 // under stored relief

static const setting settings[] = {
    {SETTING(fbm, wavelength, SETTING_NUMBER), UNSET, MIN_WAVELENGTH, MAX_WAVELENGTH, "metres"},
    {SETTING(fbm, amplitude, SETTING_NUMBER), UNSET, 0, MAX_HEIGHT, "metres"},
    {SETTING(fbm, gain, SETTING_NUMBER), 0.58, 0, 1},
    {0},
};

static bool prepare(void *layer, const layer_context *context, problem *why) {
    fbm *f = layer;
    default_to(&f->wavelength, fmin(DEFAULT_WAVELENGTH_IN_RADII * context->shape.radius,
                                    context->below->unresolved));
    default_to(&f->amplitude, f->wavelength * (isinf(context->below->unresolved)
                                                   ? DEFAULT_AMPLITUDE_IN_WAVELENGTHS
                                                   : DETAIL_AMPLITUDE_IN_WAVELENGTHS));
    octaves_plan(&f->octaves, (spectrum){f->wavelength, f->amplitude, f->gain}, SPACINGS_PER_CELL,
                 context->shape, context->finest, context->seed);
    return true;
}

PD_KERNEL(add_octave, (const octave *next, const strip *samples), (next, samples)) {
    octave o = *next;
    strip s = *samples;
    const float *noise = noise_under(next, samples);
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++)
        s.height[k] += o.amplitude * noise[k];
}

static void refine(const void *layer, const strip *samples) {
    const octaves *plan = &((const fbm *)layer)->octaves;
    for (int k = plan->first[samples->area.depth]; k < plan->first[samples->area.depth + 1]; k++)
        add_octave(&plan->at[k], samples);
}

static double reach(const void *layer, int depth) {
    return octaves_reach(&((const fbm *)layer)->octaves, depth);
}

const layer_type fbm_layer = {
    .name = "fbm",
    .revision = 1,
    .settings = settings,
    .size = sizeof(fbm),
    .prepare = prepare,
    .refine = refine,
    .reach = reach,
};
