// The `ridged` layer: noise folded into crests, with finer octaves strongest on the crests of
// coarser ones, so that ranges are rough and the valleys between them smooth.
#include "server/terrain/core/bounds.h"
#include "server/terrain/core/noise.h"
#include "server/terrain/core/terrain.h"

typedef struct {
    double wavelength, amplitude, gain;
    double above; // the ground height at which ridges begin, or UNSET for everywhere
} ridged_settings;

typedef struct {
    float above;
    octaves octaves;
} ridged;

// WEIGHT is the share of the next octave that a sample takes, from 0 to 1.
enum { WEIGHT, CHANNELS };

constexpr double DEFAULT_WAVELENGTH_IN_RADII = 0.125;
constexpr double DEFAULT_AMPLITUDE_IN_WAVELENGTHS = 0.005;

// Folding doubles the frequencies, so an octave needs twice the samples.
#define FOLDED_SPACINGS_PER_CELL (2 * SPACINGS_PER_CELL)
// Crests are rounded over this range of the noise, which is about one sample wide.
constexpr float CREST_ROUNDING = 0.15f;
// The mean of crest(). Later octaves are centred on it, so that the ground does not rise as a
// client descends through the levels.
constexpr float MEAN_CREST = 0.78f;
// The share of an octave's weight that its own crests decide.
constexpr float WEIGHT_RENEWAL = 0.45f;
// Ranges reach full height where the ground is this much higher than `above`. A hard step would
// show the grid of the first octave.
constexpr float FOOTHILLS_IN_AMPLITUDES = 0.1f;

static const setting setting_table[] = {
    {SETTING(ridged_settings, wavelength, SETTING_NUMBER), UNSET, MIN_WAVELENGTH, MAX_WAVELENGTH,
     "metres"},
    {SETTING(ridged_settings, amplitude, SETTING_NUMBER), UNSET, 0, MAX_HEIGHT, "metres"},
    {SETTING(ridged_settings, gain, SETTING_NUMBER), 0.55, 0, 1},
    {SETTING(ridged_settings, above, SETTING_NUMBER), UNSET, -MAX_HEIGHT, MAX_HEIGHT, "metres"},
    {0},
};

static bool resolve(void *settings, const layer_scope *scope, problem *why) {
    ridged_settings *given = settings;
    default_to(&given->wavelength,
               fmin(DEFAULT_WAVELENGTH_IN_RADII * scope->shape.radius, scope->unresolved));
    default_to(&given->amplitude, DEFAULT_AMPLITUDE_IN_WAVELENGTHS * given->wavelength);
    return true;
}

static void prepare(void *layer, const void *settings, const layer_context *context) {
    const ridged_settings *given = settings;
    ridged *r = layer;
    r->above = isnan(given->above) ? -INFINITY : (float)given->above;
    spectrum first = {
        .wavelength = given->wavelength, .amplitude = given->amplitude, .gain = given->gain};
    octaves_plan(&r->octaves, first, FOLDED_SPACINGS_PER_CELL, context->below->shape,
                 terrain_finest_depth(context->below), context->seed);
}

// 1 where the noise crosses zero, falling to 0 at its extremes.
PD_INLINE float crest(float noise) {
    const float floor = sqrtf(1 + CREST_ROUNDING * CREST_ROUNDING);
    return (floor - sqrtf(noise * noise + CREST_ROUNDING * CREST_ROUNDING)) *
           (1 / (floor - CREST_ROUNDING));
}

// The first octave raises the ranges.
PD_KERNEL(add_ranges, (const octave *first, float above, const strip *samples),
          (first, above, samples)) {
    octave o = *first;
    strip s = *samples;
    float *weight = s.channels[WEIGHT];
    const float *noise = noise_under(&o, samples);
    float foothills = FOOTHILLS_IN_AMPLITUDES * o.amplitude;
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        float range = crest(noise[k]);
        weight[k] = range * range * pd_smoothstep(((float)s.height[k] - above) / foothills);
        s.height[k] += o.amplitude * weight[k];
    }
}

PD_KERNEL(add_crests, (const octave *next, const strip *samples), (next, samples)) {
    octave o = *next;
    strip s = *samples;
    float *weight = s.channels[WEIGHT];
    const float *noise = noise_under(&o, samples);
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        float relief = (crest(noise[k]) - MEAN_CREST) * (1 / MEAN_CREST);
        float share = pd_clamp(weight[k], 0, 1);
        s.height[k] += o.amplitude * share * relief;
        weight[k] = share * (1 + WEIGHT_RENEWAL * relief);
    }
}

static void refine(const void *layer, const strip *samples) {
    const ridged *r = layer;
    const octaves *plan = &r->octaves;
    for (int k = plan->first[samples->area.depth]; k < plan->first[samples->area.depth + 1]; k++) {
        if (k == 0)
            add_ranges(&plan->at[k], r->above, samples);
        else
            add_crests(&plan->at[k], samples);
    }
}

static double max_displacement(const void *layer, int depth) {
    return octaves_amplitude(&((const ridged *)layer)->octaves, depth);
}

// After the first octave, each moves the ground by its amplitude times the weight, and raises the
// weight by a bounded share. So ground of low weight moves less than `anywhere`.
static double local_displacement(const void *layer, const layer_window *here, double anywhere) {
    const float growth = 1 + WEIGHT_RENEWAL * (1 - MEAN_CREST) / MEAN_CREST;
    const octaves *plan = &((const ridged *)layer)->octaves;
    if (plan->first[here->area.depth + 1] == 0)
        return anywhere;
    interval weight = layer_window_range(here, here->channels[WEIGHT]);
    for (int depth = here->area.depth + 1; depth <= MAX_DEPTH && weight.high < 1; depth++) {
        weight = layer_window_interpolate(here, weight);
        for (int k = plan->first[depth]; k < plan->first[depth + 1]; k++) {
            float share = pd_clamp(weight.high, 0, 1);
            anywhere -= plan->at[k].amplitude * (1.0 - share);
            weight = (interval){.low = 0, .high = growth * share};
        }
    }
    return anywhere;
}

static int channels(const void *layer, int depth, want wanted) {
    return CHANNELS;
}

const layer_type ridged_layer = {
    .name = "ridged",
    .revision = 2,
    .settings = setting_table,
    .settings_size = sizeof(ridged_settings),
    .resolve = resolve,
    .size = sizeof(ridged),
    .prepare = prepare,
    .refine = refine,
    .max_displacement = max_displacement,
    .local_displacement = local_displacement,
    .channels = channels,
};
