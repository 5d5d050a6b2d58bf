// Colours a chunk's vertices with bands of rock, and with the surface's colour under open sky.
#include "server/mesh/chunk_colours.h"

enum { SHADES = 256 };

// These are multiples of the range of heights that the rock gradient spans.
constexpr double WARP_WAVELENGTH = 1.5;
constexpr double WARP_AMPLITUDE = 0.12;
// At this sample spacing, the bands have faded to their mean.
constexpr double BLURRED_SPACING = 0.3;

// At this depth under the open ground, in tunnel radii, half of the sky is hidden.
constexpr float DAYLIGHT_DEPTH = 1.5f;

// Soil is the surface's colour. It fades in as the cosine of the slope rises from SOIL_UPRIGHT, and
// as the fraction of open sky rises from SOIL_SKY, in each case over 1 / SOIL_SHARPNESS.
constexpr float SOIL_UPRIGHT = 0.55f;
constexpr float SOIL_SKY = 0.75f;
constexpr int SOIL_SHARPNESS = 4;

typedef struct {
    float rgb[SHADES][4];
} shades;

static void fill_shades(const gradient *g, double span, double spacing, shades *out) {
    ramp_sum ramps = gradient_to_ramps(g);
    float mean[3] = {0}, blur = pd_smoothstep((float)(spacing / (BLURRED_SPACING * span)));
    for (int k = 0; k < SHADES; k++) {
        ramp_sum_colour(&ramps, (float)(g->stops[0].at + span * (k + 0.5) / SHADES), out->rgb[k]);
        for (int c = 0; c < 3; c++)
            mean[c] += out->rgb[k][c] / SHADES;
    }
    for (int k = 0; k < SHADES; k++)
        for (int c = 0; c < 3; c++)
            out->rgb[k][c] = pd_mix(out->rgb[k][c], mean[c], blur);
}

PD_KERNEL(find_warps, (const octave *noise, const mesh *part, pd_vec3 origin, float *warps),
          (noise, part, origin, warps)) {
    octave o = *noise;
    float (*positions)[3] = part->positions;
    int count = part->vertex_count;
    PD_INDEPENDENT
    for (int k = 0; k < count; k++)
        warps[k] = o.amplitude * simplex_at(&o, pd_add(origin, floats_to_vec3(positions[k])));
}

void chunk_colours_paint(const caves *cave, const palette *colours, const density_block *field,
                         const uint8_t (*painted)[3], pd_vec3 origin, chunk_mesh *out,
                         arena *scratch) {
    mesh *part = &out->triangles;
    const gradient *g = &colours->rock;
    double span = fmax(g->stops[g->count - 1].at - g->stops[0].at, MIN_WAVELENGTH);
    double spacing = pd_spacing(cave->ground->shape, field->space.area.depth);
    shades table;
    fill_shades(g, span, spacing, &table);
    octave noise = simplex_octave(WARP_WAVELENGTH * span, WARP_AMPLITUDE * span * colours->noise,
                                  &(uint64_t){cave->ground->seed});
    float *warps = ARENA_ARRAY(scratch, float, part->vertex_count);
    find_warps(&noise, part, origin, warps);

    float dimming = 1 / (DAYLIGHT_DEPTH * cave->shape.radius + (float)spacing);
    double scale = SHADES / span;
    part->colours = arena_take(scratch, (size_t)part->vertex_count * sizeof *part->colours);
    for (int k = 0; k < part->vertex_count; k++) {
        vertex_site site = out->sites[k];
        uint32_t shade =
            pd_low_bits((site.height + warps[k] - g->stops[0].at) * scale - 0.5 + pd_rounder(1));
        float buried = pd_clamp(site.cover * dimming, 0, INFINITY), sky = 1 / (1 + buried * buried);
        float upright = (float)pd_dot(floats_to_vec3(part->normals[k]),
                                      vectors_get(field->over.up, site.columns[0]));
        float soil = pd_smoothstep(SOIL_SHARPNESS * (upright - SOIL_UPRIGHT)) *
                     pd_smoothstep(SOIL_SHARPNESS * sky - SOIL_SHARPNESS * SOIL_SKY);
        for (int c = 0; c < 3; c++) {
            float top =
                pd_mix(painted[site.columns[0]][c], painted[site.columns[1]][c], site.fraction);
            part->colours[k][c] = (uint8_t)(pd_mix(table.rgb[shade % SHADES][c], top, soil) + 0.5f);
        }
        part->colours[k][3] = (uint8_t)(UINT8_MAX * sky + 0.5f);
    }
}
