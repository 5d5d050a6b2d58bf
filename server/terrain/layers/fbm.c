// The `fbm` layer: octaves of noise, summed.
#include "server/terrain/core/noise.h"
#include "server/terrain/core/terrain.h"

constexpr double DEFAULT_WAVELENGTH_IN_RADII = 1.0;
constexpr double DEFAULT_AMPLITUDE_IN_WAVELENGTHS = 0.001;
constexpr double DETAIL_AMPLITUDE_IN_WAVELENGTHS = 0.004; // under stored relief

static const setting setting_table[] = {
    {SETTING(spectrum, wavelength, SETTING_NUMBER), UNSET, MIN_WAVELENGTH, MAX_WAVELENGTH,
     "metres"},
    {SETTING(spectrum, amplitude, SETTING_NUMBER), UNSET, 0, MAX_HEIGHT, "metres"},
    {SETTING(spectrum, gain, SETTING_NUMBER), 0.58, 0, 1},
    {0},
};

static bool resolve(void *settings, const layer_scope *scope, problem *why) {
    spectrum *given = settings;
    default_to(&given->wavelength,
               fmin(DEFAULT_WAVELENGTH_IN_RADII * scope->shape.radius, scope->unresolved));
    default_to(&given->amplitude,
               given->wavelength * (isinf(scope->unresolved) ? DEFAULT_AMPLITUDE_IN_WAVELENGTHS
                                                             : DETAIL_AMPLITUDE_IN_WAVELENGTHS));
    return true;
}

static void prepare(void *layer, const void *settings, const layer_context *context) {
    octaves_plan(layer, *(const spectrum *)settings, SPACINGS_PER_CELL, context->below->shape,
                 terrain_finest_depth(context->below), context->seed);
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
    const octaves *plan = layer;
    for (int k = plan->first[samples->area.depth]; k < plan->first[samples->area.depth + 1]; k++)
        add_octave(&plan->at[k], samples);
}

static double max_displacement(const void *layer, int depth) {
    return octaves_amplitude(layer, depth);
}

const layer_type fbm_layer = {
    .name = "fbm",
    .revision = 1,
    .settings = setting_table,
    .settings_size = sizeof(spectrum),
    .resolve = resolve,
    .size = sizeof(octaves),
    .prepare = prepare,
    .refine = refine,
    .max_displacement = max_displacement,
};
