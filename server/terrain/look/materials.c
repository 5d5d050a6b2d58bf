#include "server/terrain/look/materials.h"

const char *const material_names[MATERIALS] = {[MATERIAL_ROCK] = "rock",
                                               [MATERIAL_SCREE] = "scree",
                                               [MATERIAL_SAND] = "sand",
                                               [MATERIAL_SNOW] = "snow",
                                               [MATERIAL_SOIL] = "soil"};

// How far the tint moves each input, as a share of that input.
constexpr float HEIGHT_JITTER = 0.3f;
constexpr float SLOPE_JITTER = 0.16f;
constexpr float MOISTURE_JITTER = 0.4f;
constexpr float TEMPERATURE_JITTER = 3.0f; // degrees

// The grain's share beside the tint, in the jitter of these two.
constexpr float SLOPE_GRAIN = 0.4f;
constexpr float MOISTURE_GRAIN = 0.55f;

// The exposure is this much that of the landform, which changes less from level to level than the
// slope.
constexpr float LANDFORM_SHARE = 0.65f;
// What landforms add to the inputs.
constexpr float ROOTED_EXPOSURE = -0.13f; // under a forest
constexpr float TREE_LINE_BLEND = 8;      // degrees over which a forest thins out
constexpr float DAMP_MOISTURE = 0.2f;
constexpr float DAMP_TEMPERATURE = -1.0f; // so that snow lingers in gullies

// Soil gives way to scree between the first two exposures, and scree to rock between the last two.
// They are the sines of 25, 36, 34 and 42 degrees, where the default cliffs change colour.
constexpr float LAST_SOIL = 0.42f;
constexpr float NO_SOIL = 0.59f;
constexpr float FIRST_ROCK = 0.56f;
constexpr float ALL_ROCK = 0.67f;

// Without landforms, a beach ends at this height, in metres on a planet of Earth's size.
constexpr float BEACH_HEIGHT = 2.5f;
// A desert is sandy where it is warmer and drier than this, and gentler.
constexpr float SANDY_TEMPERATURE = 12;
constexpr float SANDY_MOISTURE = 0.14f;
constexpr float SANDY_SLOPE = 0.2f;

PD_INLINE void add_landforms(const attributes *about, int start, int count, cover_run *r) {
    const float *bare = about->bare + start, *damp = about->damp + start,
                *sand = about->sand + start;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        r->moisture[k] += DAMP_MOISTURE * damp[k] * (damp[k] > 0 ? 1 : r->moisture[k]);
        r->temperature[k] += DAMP_TEMPERATURE * damp[k];
        float rooted = pd_clamp(r->moisture[k] * (1 / BIOME_WOODED), 0, 1) *
                       share_past(r->temperature[k], BIOME_TREE_LINE, TREE_LINE_BLEND);
        r->exposure[k] = pd_mix(r->exposure[k], bare[k], LANDFORM_SHARE) + ROOTED_EXPOSURE * rooted;
        r->beach[k] = sand[k];
    }
}

PD_KERNEL(gather,
          (const terrain *ground, const surface *s, float noise, int start, int count,
           cover_run *r),
          (ground, s, noise, start, count, r)) {
    attributes about = s->samples.about;
    bool has_sea = !isnan(ground->sea_level);
    float datum = has_sea ? (float)ground->sea_level : 0;
    float per_beach = 1 / (BEACH_HEIGHT * (float)relief_scale(ground->shape));
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        int at = start + k;
        float3 tilt = float3_cross(float_vectors_get(s->normal, at),
                                   float3_from(vectors_get(s->direction, at)));
        float tint = noise * about.tint[at], grain = noise * about.grain[at];
        float above = ((float)s->samples.height[at] - datum) * (1 + HEIGHT_JITTER * tint);
        r->height[k] = datum + above;
        r->slope[k] = r->exposure[k] =
            float3_length(tilt) * (1 + SLOPE_JITTER * (tint + SLOPE_GRAIN * grain));
        r->temperature[k] = about.temperature[at] + TEMPERATURE_JITTER * tint;
        r->moisture[k] =
            about.moisture[at] * (1 + MOISTURE_JITTER * (tint + MOISTURE_GRAIN * grain));
        r->beach[k] = (float)has_sea * pd_clamp(1 - above * per_beach, 0, 1);
    }
    if (about.bare)
        add_landforms(&about, start, count, r);
}

void cover_gather(const terrain *ground, const surface *s, float noise, int start, int count,
                  cover_run *out) {
    gather(ground, s, noise, start, count, out);
}

// Each material covers a share of what those before it leave, and the rounding follows the running
// total, so the shares always sum to 255.
PD_KERNEL(weigh,
          (const cover_run *r, const heightfield *samples, float snowy, int start, int count,
           uint8_t (*shares)[MATERIALS]),
          (r, samples, snowy, start, count, shares)) {
    int32_t totals[MATERIALS - 1][COVER_RUN];
    const double *water = samples->about.water + start, *height = samples->height + start;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++) {
        float wet = water[k] > height[k] ? 1.0f : 0.0f;
        float snow = snowy * (1 - wet) * snow_share(r->temperature[k], r->exposure[k]);
        float stony =
            (1 - snow) * pd_clamp((r->exposure[k] - LAST_SOIL) * (1 / (NO_SOIL - LAST_SOIL)), 0, 1);
        float rock =
            stony * pd_smoothstep((r->exposure[k] - FIRST_ROCK) * (1 / (ALL_ROCK - FIRST_ROCK)));
        float desert = share_past(r->temperature[k], SANDY_TEMPERATURE, SANDY_TEMPERATURE) *
                       (1 - share_past(r->moisture[k], SANDY_MOISTURE, SANDY_MOISTURE)) *
                       (1 - share_past(r->slope[k], SANDY_SLOPE, SANDY_SLOPE));
        float sand = (1 - snow - stony) * pd_at_least(r->beach[k], pd_at_least(desert, wet));
        totals[MATERIAL_ROCK][k] = (int32_t)(UINT8_MAX * rock + 0.5f);
        totals[MATERIAL_SCREE][k] = (int32_t)(UINT8_MAX * stony + 0.5f);
        totals[MATERIAL_SAND][k] = (int32_t)(UINT8_MAX * (stony + pd_at_least(sand, 0)) + 0.5f);
        totals[MATERIAL_SNOW][k] =
            (int32_t)(UINT8_MAX * (stony + pd_at_least(sand, 0) + snow) + 0.5f);
    }
    for (int k = 0; k < count; k++) {
        int32_t before = 0;
        for (material m = MATERIAL_ROCK; m < MATERIAL_SOIL; m++) {
            shares[k][m] = (uint8_t)(totals[m][k] - before);
            before = totals[m][k];
        }
        shares[k][MATERIAL_SOIL] = (uint8_t)(UINT8_MAX - before);
    }
}

void materials_weigh(const terrain *ground, const palette *colours, const surface *s,
                     uint8_t (*shares)[MATERIALS]) {
    cover_run inputs;
    for (int row = 0; row < s->area.rows; row++) {
        for (int column = 0; column < s->area.columns; column += COVER_RUN) {
            int count = min_int(s->area.columns - column, COVER_RUN),
                start = surface_index(s, column, row);
            gather(ground, s, (float)colours->noise, start, count, &inputs);
            weigh(&inputs, &s->samples, colours->biomes, start, count, shares);
            shares += count;
        }
    }
}
