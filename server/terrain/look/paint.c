#include "server/terrain/look/paint.h"

#include "common/simd.h"
#include "server/terrain/look/materials.h"

enum { RUN = COVER_RUN };

// How far the tint and the grain move the brightness.
constexpr float SHADE_JITTER = 0.12f;
constexpr float GRAIN_JITTER = 0.13f;

// Metres, for the colour of a river that the grid cannot carve.
constexpr float THIN_RIVER_DEPTH = 6.0f;
constexpr float SEA_ICE_BLEND = 0.6f; // degrees Celsius
// Of its brightness; the rest follows the shade of the ground.
constexpr float SNOW_EVEN_SHARE = 0.85f;
constexpr float SNOW_SHADED_SHARE = 0.15f;

typedef struct {
    ramp_sum height, slope, water;
    const terrain *ground;
    float noise, water_shown;
    bool biomes, slope_first, by_landform, beaches;
} painter;

// Slopes are compared by their sines, which a normal gives cheaply.
static ramp_sum slope_ramps(gradient by_degrees) {
    for (int k = 0; k < by_degrees.count; k++)
        by_degrees.stops[k].at = sin(by_degrees.stops[k].at * PD_DEGREE);
    return gradient_to_ramps(&by_degrees);
}

PD_INLINE bool any_within(const float *values, int count, float low, float high) {
    int found = 0;
    for (int k = 0; k < count; k++)
        found |= (values[k] >= low) & (values[k] <= high);
    return found;
}

// Lays a gradient over the colours, by its alpha times `cover`. One vector at a time, the sums stay
// in registers.
PD_INLINE void overlay(const ramp_sum *sum, const float *input, const float *cover, int count,
                       float colour[ALPHA][RUN]) {
    if (!any_within(input, count, sum->shows_from, sum->shows_to))
        return;
    for (int first = 0; first < count; first += PD_LANES) {
        float coat[COLOUR_CHANNELS][PD_LANES];
        ramp_sum_at(sum, input + first, PD_LANES, coat);
        PD_INDEPENDENT
        for (int k = first; k < first + PD_LANES; k++)
            for (int c = 0; c < ALPHA; c++)
                colour[c][k] =
                    pd_mix(colour[c][k], coat[c][k - first], coat[ALPHA][k - first] * cover[k]);
    }
}

// Desert is steppe where it is cool, and savanna turns green as it nears the woods.
constexpr float STEPPE_BORDER = 12.0f; // degrees Celsius
constexpr float STEPPE_BLEND = 16.0f;
constexpr float GREENING_BLEND = 0.5f; // of moisture

PD_INLINE float biome_colour(float temperature, float moisture, int channel) {
    static const float steppe[ALPHA] = {150, 138, 104};
    static const float colours[BIOMES][ALPHA] = {
        [BIOME_TUNDRA] = {120, 113, 94},    [BIOME_TAIGA] = {54, 70, 52},
        [BIOME_GRASSLAND] = {104, 114, 70}, [BIOME_FOREST] = {60, 80, 46},
        [BIOME_DESERT] = {204, 174, 128},   [BIOME_SAVANNA] = {138, 130, 80},
        [BIOME_RAINFOREST] = {48, 72, 40},
    };
    float values[BIOMES];
    for (biome b = BIOME_TUNDRA; b < BIOMES; b++)
        values[b] = colours[b][channel];
    values[BIOME_DESERT] = pd_mix(steppe[channel], values[BIOME_DESERT],
                                  share_past(temperature, STEPPE_BORDER, STEPPE_BLEND));
    values[BIOME_SAVANNA] = pd_mix(values[BIOME_SAVANNA], values[BIOME_GRASSLAND],
                                   share_past(moisture, BIOME_WOODED, GREENING_BLEND));
    return biome_choose(values, temperature, moisture, true);
}

// The inputs of a run of samples, with the tint's jitter.
typedef struct {
    cover_run cover;
    float depth[RUN], wet[RUN], shade[RUN];
} run;

PD_INLINE void gather(const painter *p, const surface *s, int start, int count, run *r) {
    attributes about = s->samples.about;
    cover_gather(p->ground, s, p->noise, start, count, &r->cover);
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        int at = start + k;
        float tint = p->noise * about.tint[at], grain = p->noise * about.grain[at];
        float depth = (float)(about.water[at] - s->samples.height[at]);
        r->depth[k] = pd_clamp(depth, about.river[at] * THIN_RIVER_DEPTH, INFINITY);
        r->wet[k] = pd_clamp(about.river[at], depth > 0 ? 1 : 0, 1);
        r->shade[k] = 1 + SHADE_JITTER * tint + GRAIN_JITTER * grain;
    }
}

PD_INLINE void add_snow_and_ice(const run *r, int count, float colour[ALPHA][RUN]) {
    const float snow[] = {236, 240, 246};
    if (!any_within(r->cover.temperature, count, -INFINITY, CLIMATE_SNOW + THAW / 2))
        return;
    for (int k = 0; k < pd_round_up(count, PD_LANES); k++) {
        float on_land = snow_share(r->cover.temperature[k], r->cover.exposure[k]);
        float on_water = 1 - share_past(r->cover.temperature[k], CLIMATE_SEA_ICE, SEA_ICE_BLEND);
        float cover = pd_mix(on_land, on_water, r->wet[k]),
              shade = SNOW_EVEN_SHARE + SNOW_SHADED_SHARE * r->shade[k];
        for (int c = 0; c < ALPHA; c++)
            colour[c][k] = pd_mix(colour[c][k], snow[c] * shade, cover);
    }
}

PD_KERNEL(paint_run,
          (const painter *p, const surface *s, int start, int count, run *r, uint8_t *pixels),
          (p, s, start, count, r, pixels)) {
    float everywhere[RUN], colour[ALPHA][RUN] = {{0}};
    gather(p, s, start, count, r);
    int wet = 0, padded = pd_round_up(count, PD_LANES);
    for (int k = 0; k < RUN; k++)
        everywhere[k] = 1;
    for (int k = 0; k < padded; k++) {
        r->wet[k] *= p->water_shown;
        wet += r->wet[k] > 0;
    }
    if (p->biomes) {
        for (int k = 0; k < padded; k++) {
            colour[RED][k] = biome_colour(r->cover.temperature[k], r->cover.moisture[k], RED);
            colour[GREEN][k] = biome_colour(r->cover.temperature[k], r->cover.moisture[k], GREEN);
            colour[BLUE][k] = biome_colour(r->cover.temperature[k], r->cover.moisture[k], BLUE);
        }
    }
    const float *slope = p->by_landform ? r->cover.exposure : r->cover.slope;
    if (p->slope_first)
        overlay(&p->slope, slope, everywhere, count, colour);
    overlay(&p->height, r->cover.height, p->beaches ? r->cover.beach : everywhere, count, colour);
    if (!p->slope_first)
        overlay(&p->slope, slope, everywhere, count, colour);
    float *const *dye = s->samples.about.dye;
    if (dye[0])
        for (int c = 0; c < ALPHA; c++)
            for (int k = 0; k < count; k++)
                colour[c][k] = colour[c][k] * (1 - dye[ALPHA][start + k]) + dye[c][start + k];
    for (int c = 0; c < ALPHA; c++)
        for (int k = 0; k < padded; k++)
            colour[c][k] *= r->shade[k];
    if (wet > 0)
        overlay(&p->water, r->depth, r->wet, count, colour);
    if (p->biomes)
        add_snow_and_ice(r, count, colour);
    for (int k = 0; k < count; k++)
        for (int c = 0; c < ALPHA; c++)
            pixels[3 * k + c] = (uint8_t)(int)pd_clamp(colour[c][k] + 0.5f, 0, UINT8_MAX);
}

void paint(const terrain *ground, const palette *colours, const surface *s, bool water,
           uint8_t *pixels) {
    painter p = {.height = gradient_to_ramps(&colours->height),
                 .slope = slope_ramps(colours->slope),
                 .water = gradient_to_ramps(&colours->water),
                 .noise = (float)colours->noise,
                 .ground = ground,
                 .by_landform = colours->default_slope,
                 .beaches = colours->default_shore && ground->has_landforms,
                 .water_shown = water,
                 .biomes = colours->biomes,
                 .slope_first = colours->slope_first};
    run inputs = {};
    for (int row = 0; row < s->area.rows; row++) {
        for (int column = 0; column < s->area.columns; column += RUN) {
            int count = min_int(s->area.columns - column, RUN);
            paint_run(&p, s, surface_index(s, column, row), count, &inputs, pixels);
            pixels += 3 * count;
        }
    }
}

// Alpha is the one channel that is never 0, because some decoders premultiply by it.
void paint_surface(const terrain *ground, const heightfield *samples, int index, uint8_t pixel[4]) {
    const float coldest = -64; // temperature is in half degrees from this
    const attributes *a = &samples->about;
    double height = samples->height[index], water = a->water[index];
    pixel[0] = (uint8_t)biome_at(height, water, ground->sea_level, a->temperature[index],
                                 a->moisture[index]);
    pixel[1] = water > height ? UINT8_MAX : 0;
    pixel[2] = (uint8_t)(pd_clamp(a->moisture[index], 0, 1) * UINT8_MAX + 0.5f);
    pixel[3] = (uint8_t)(pd_clamp(2 * (a->temperature[index] - coldest), 1, UINT8_MAX) + 0.5f);
}
