#include "server/terrain/valleys/weathering.h"

#include "server/terrain/water/drainage.h"

// The ruggedness of a valley's floor and of a crest, over their steepness.
constexpr float FLOOR_RUGGEDNESS = 0.6f;
constexpr float CREST_RUGGEDNESS = 1.15f;

// Rock starts to show at this ruggedness, and is bare after this much more.
constexpr float ROCK_START = 0.58f;
constexpr float ROCK_SPAN = 0.3f;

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

// A coast is cut up to this share of its relief. The cliff behind takes the second share of that
// height from the slope above, and the edge under the water takes the third.
constexpr float CLIFF_PER_RELIEF = 0.014f;
constexpr float CLIFF_FACE = 0.35f;
constexpr float PLATFORM_EDGE = 2;
constexpr float PLATFORM_SLOPE = 0.1f;       // over that of the uncut ground
constexpr float PLATFORM_RUGGEDNESS = 0.15f; // likewise

// A beach is about this many metres wide, and ends between these heights.
constexpr float BEACH_WIDTH = 40;
constexpr float LOWEST_BEACH = 0.08f;
constexpr float HIGHEST_BEACH = 2.2f;

// The height above the sea up to which a coast is cut.
PD_INLINE float cliff_top(float relief) {
    return 1 + CLIFF_PER_RELIEF * pd_at_least(relief, 0);
}

PD_KERNEL(measure,
          (hillslopes slopes, float sea_level, const float *relief, float *ruggedness, int count),
          (slopes, sea_level, relief, ruggedness, count)) {
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        float off_platform =
            pd_smoothstep(2 * fabsf(slopes.height[k] - sea_level) / cliff_top(relief[k]) - 1);
        ruggedness[k] = slopes.steepness[k] *
                        pd_mix(FLOOR_RUGGEDNESS, CREST_RUGGEDNESS, slopes.crest[k]) *
                        pd_mix(PLATFORM_RUGGEDNESS, 1, off_platform);
    }
}

void weathering_measure(hillslopes slopes, float sea_level, const float *relief, float *ruggedness,
                        int count) {
    measure(slopes, sea_level, relief, ruggedness, count);
}

PD_KERNEL(cut_ledges, (hillslopes slopes, float thickness, int count), (slopes, thickness, count)) {
    const float steepest_sine = 8; // the greatest derivative of rough_sine
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        float turns = slopes.height[k] * (1 / thickness);
        float strength = pd_smoothstep((slopes.steepness[k] - LEDGE_START) * (1 / LEDGE_SPAN)) *
                         pd_at_most(2 * slopes.crest[k], 1);
        slopes.height[k] +=
            strength * (LEDGE_DEPTH * thickness / steepest_sine) *
            (rough_sine(turns) + THICKER_BEDS * rough_sine(turns * (1 / THICKER_BEDS)));
    }
}

void weathering_cut_ledges(hillslopes slopes, float thickness, int count) {
    cut_ledges(slopes, thickness, count);
}

PD_KERNEL(cut_coast, (float sea_level, const float *relief, float *heights, int count),
          (sea_level, relief, heights, count)) {
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        float top = cliff_top(relief[k]);
        float above = heights[k] - sea_level, size = fabsf(above);
        float per_face = above > 0 ? 1 / CLIFF_FACE : 1 / PLATFORM_EDGE;
        float cut = pd_clamp(top + (top - size) * per_face, 0, size);
        heights[k] -= copysignf(cut * (1 - PLATFORM_SLOPE) * (1 - 1 / top), above);
    }
}

void weathering_cut_coast(float sea_level, const float *relief, float *heights, int count) {
    if (sea_level > -INFINITY)
        cut_coast(sea_level, relief, heights, count);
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

PD_KERNEL(describe,
          (const valley_plan *plan, const float *relief, const float *ruggedness,
           const strip *samples),
          (plan, relief, ruggedness, samples)) {
    strip s = *samples;
    float sea_level = plan->sea_level,
          per_relief = BEACH_WIDTH * plan->octaves[plan->last_octave].slope_per_relief;
    // A grid that is much coarser than a beach would show it far too wide.
    float shown = pd_at_most(2 * BEACH_WIDTH / (float)pd_spacing(plan->shape, s.area.depth), 1);
    PD_INDEPENDENT
    for (int k = 0; k < s.count; k++) {
        float beach = pd_clamp(per_relief * relief[k], LOWEST_BEACH, HIGHEST_BEACH);
        s.about.bare[k] = bare_share(ruggedness[k]);
        s.about.sand[k] =
            (float)s.height[k] < sea_level
                ? 1
                : shown * (1 - pd_smoothstep(2 * ((float)s.height[k] - sea_level) / beach - 1));
    }
}

void weathering_describe(const valley_plan *plan, const float *relief, const float *ruggedness,
                         const strip *samples) {
    describe(plan, relief, ruggedness, samples);
}
