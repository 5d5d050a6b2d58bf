#include "server/terrain/valleys/weathering.h"

#include "server/terrain/valleys/sea_cliffs.h"

// The ruggedness of a valley's floor and of a crest, over their steepness.
constexpr float FLOOR_RUGGEDNESS = 0.6f;
constexpr float CREST_RUGGEDNESS = 1.15f;

// Each depth decides this share of it, so that a crest stays rugged as a client nears. It is at
// most the second times what that depth alone would give.
constexpr float RUGGEDNESS_RENEWAL = 0.35f;
constexpr float MOST_OVER_OWN = 2.5f;

// Rock starts to show at this ruggedness, and is bare after this much more.
constexpr float ROCK_START = 0.58f;
constexpr float ROCK_SPAN = 0.3f;

constexpr float BARE_SLOPE = 0.25f; // how much steeper bare rock counts, for its cover

// The amplitude of an octave of roughness over its wavelength, on bare rock.
constexpr float ROCK_ROUGHNESS = 0.15f;
// Soil is this rough itself. It hides the bumps of the rock below if they are shorter than about
// BURIED_WAVELENGTH metres, and lets the longer ones show by BURIED_ROUGHNESS times the ruggedness.
constexpr float SOIL_ROUGHNESS = 0.0015f;
constexpr float BURIED_ROUGHNESS = 0.2f;
constexpr float BURIED_WAVELENGTH = 25;

// Clods and tufts add this, at wavelengths below the second in metres.
constexpr float CLOD_ROUGHNESS = 0.005f;
constexpr float CLOD_WAVELENGTH = 3;

// Ledges start at this steepness and are deepest after this much more. They then change the slope
// by up to LEDGE_DEPTH of itself. A second, thicker series of beds breaks their rhythm.
constexpr float LEDGE_START = 0.6f;
constexpr float LEDGE_SPAN = 0.3f;
constexpr float LEDGE_DEPTH = 0.5f;
constexpr float THICKER_BEDS = 1.73f;

// Of a wave-cut platform, over that of the uncut ground.
constexpr float PLATFORM_RUGGEDNESS = 0.15f;

// A beach is about this many metres wide, and ends between these heights.
constexpr float BEACH_WIDTH = 40;
constexpr float LOWEST_BEACH = 0.08f;
constexpr float HIGHEST_BEACH = 2.2f;

PD_KERNEL(cut_coast, (hillslopes slopes, float sea_level, int count), (slopes, sea_level, count)) {
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        float top = pd_at_least(slopes.cliff_top[k], 1);
        float off_platform = pd_smoothstep(2 * fabsf(slopes.height[k] - sea_level) / top - 1);
        slopes.steepness[k] *= pd_mix(PLATFORM_RUGGEDNESS, 1, off_platform);
        slopes.height[k] = sea_cliff_cut(slopes.height[k], sea_level, top);
    }
}

void weathering_cut_coast(hillslopes slopes, float sea_level, int count) {
    cut_coast(slopes, sea_level, count);
}

PD_KERNEL(measure, (hillslopes slopes, float renewal, float *ruggedness, int count),
          (slopes, renewal, ruggedness, count)) {
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        float here =
            slopes.steepness[k] * pd_mix(FLOOR_RUGGEDNESS, CREST_RUGGEDNESS, slopes.crest[k]);
        // Level ground is smooth, whatever it seemed from further off.
        ruggedness[k] = pd_at_most(pd_mix(ruggedness[k], here, renewal), MOST_OVER_OWN * here);
    }
}

void weathering_measure(hillslopes slopes, bool is_first, float *ruggedness, int count) {
    measure(slopes, is_first ? 1 : RUGGEDNESS_RENEWAL, ruggedness, count);
}

// A mountain may have more beds than rough_sine has room for, so whole turns are dropped first.
PD_INLINE float bed_wave(float turns) {
    return rough_sine(turns - (float)(int32_t)turns);
}

PD_KERNEL(cut_ledges, (hillslopes slopes, float thickness, int count), (slopes, thickness, count)) {
    const float steepest_sine = 8; // the greatest derivative of rough_sine
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        float turns = slopes.height[k] * (1 / thickness);
        float strength = pd_smoothstep((slopes.steepness[k] - LEDGE_START) * (1 / LEDGE_SPAN)) *
                         pd_at_most(2 * slopes.crest[k], 1);
        slopes.height[k] += strength * (LEDGE_DEPTH * thickness / steepest_sine) *
                            (bed_wave(turns) + THICKER_BEDS * bed_wave(turns * (1 / THICKER_BEDS)));
    }
}

void weathering_cut_ledges(hillslopes slopes, float thickness, int count) {
    cut_ledges(slopes, thickness, count);
}

PD_INLINE float bare_share(float ruggedness) {
    return pd_smoothstep((ruggedness - ROCK_START) * (1 / ROCK_SPAN));
}

PD_INLINE float roughness(float wavelength, float ruggedness) {
    float soil = SOIL_ROUGHNESS + CLOD_ROUGHNESS * CLOD_WAVELENGTH / (wavelength + CLOD_WAVELENGTH);
    float showing = BURIED_ROUGHNESS * wavelength / (wavelength + BURIED_WAVELENGTH);
    return pd_mix(soil + showing * pd_clamp(ruggedness, 0, ROCK_START), ROCK_ROUGHNESS,
                  bare_share(ruggedness));
}

float weathering_roughness(float wavelength, float ruggedness) {
    return roughness(wavelength, ruggedness);
}

PD_KERNEL(roughen,
          (float wavelength, const float *noise, const float *ruggedness, const strip *samples),
          (wavelength, noise, ruggedness, samples)) {
    strip s = *samples;
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++)
        s.height[k] += wavelength * noise[k] * roughness(wavelength, ruggedness[k]);
}

void weathering_roughen(const octave *next, const float *ruggedness, const strip *samples) {
    roughen(next->amplitude, noise_under(next, samples), ruggedness, samples);
}

PD_KERNEL(describe, (const valley_plan *plan, const float *ruggedness, const strip *samples),
          (plan, ruggedness, samples)) {
    strip s = *samples;
    float sea_level = plan->sea_level, steepness = plan->steepness;
    // A grid that is much coarser than a beach would show it far too wide.
    float shown = pd_at_most(2 * BEACH_WIDTH / (float)pd_spacing(plan->shape, s.area.depth), 1);
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        float slope = steepness * pd_at_least(ruggedness[k], 0),
              above = (float)s.height[k] - sea_level;
        float beach = pd_clamp(BEACH_WIDTH * slope, LOWEST_BEACH, HIGHEST_BEACH);
        s.about.bare[k] = slope / sqrtf(1 + slope * slope) + BARE_SLOPE * bare_share(ruggedness[k]);
        s.about.sand[k] = above < 0 ? 1 : shown * (1 - pd_smoothstep(2 * above / beach - 1));
    }
}

void weathering_describe(const valley_plan *plan, const float *ruggedness, const strip *samples) {
    describe(plan, ruggedness, samples);
}
