// Tiles of the ground's height and the water's, in each format.
#include "server/api/producers.h"

#include "common/simd.h"
#include "server/encode/image.h"
#include "server/encode/ptile.h"
#include "server/terrain/synthesis.h"

static patch samples_of(const resource *r, want wanted, arena *scratch) {
    return synthesise(&r->world->ground, window_of_tile(r->tile, PD_TILE_DEPTH), wanted, scratch);
}

static const double *heights_of(const resource *r, arena *scratch) {
    return samples_of(r, WANT_HEIGHT, scratch).height;
}

// The ground itself where it is dry.
static const double *water_of(const resource *r, arena *scratch) {
    patch samples = samples_of(r, WANT_WATER, scratch);
    double *water = samples.about.water;
    for (int k = 0; k < PD_TILE_SAMPLES; k++)
        water[k] = water[k] > samples.height[k] ? water[k] : samples.height[k];
    return water;
}

static produce_result write_ptile(const resource *r, const double *heights, arena *scratch,
                                  buffer *out) {
    double step = pd_height_step(r->world->ground.shape, r->tile.level + PD_TILE_DEPTH);
    ptile_encode(r->tile, heights, step, out, scratch);
    return PRODUCE_DONE;
}

static produce_result write_f32(const double *heights, buffer *out) {
    float *values = buffer_extend(out, PD_TILE_SAMPLES * sizeof *values);
    for (int k = 0; k < PD_TILE_SAMPLES; k++)
        values[k] = (float)heights[k];
    return PRODUCE_DONE;
}

produce_result produce_height_ptile(resource *r, arena *scratch, buffer *out, problem *why) {
    return write_ptile(r, heights_of(r, scratch), scratch, out);
}

produce_result produce_water_ptile(resource *r, arena *scratch, buffer *out, problem *why) {
    return write_ptile(r, water_of(r, scratch), scratch, out);
}

produce_result produce_height_f32(resource *r, arena *scratch, buffer *out, problem *why) {
    return write_f32(heights_of(r, scratch), out);
}

produce_result produce_water_f32(resource *r, arena *scratch, buffer *out, problem *why) {
    return write_f32(water_of(r, scratch), out);
}

PD_KERNEL(to_16_bits, (const double *heights, double min, double scale, uint16_t *values),
          (heights, min, scale, values)) {
    for (int k = 0; k < PD_TILE_SAMPLES; k++) {
        double value = (heights[k] - min) * scale + 0.5;
        value = value > 0 ? value : 0;
        values[k] = (uint16_t)(int32_t)(value < UINT16_MAX ? value : UINT16_MAX);
    }
}

// A planet with no relief has no range to span, and is all zeros.
static bool scale_heights(const resource *r, uint16_t *values, arena *scratch, problem *why) {
    const terrain *ground = &r->world->ground;
    double min = isnan(r->query.min) ? ground->min_height : r->query.min;
    double max = isnan(r->query.max) ? ground->max_height : r->query.max;
    if (min >= max && !(isnan(r->query.min) && isnan(r->query.max)))
        return FAIL(why, "min must be below max, but they are %.15g and %.15g", min, max);
    to_16_bits(heights_of(r, scratch), min, min < max ? UINT16_MAX / (max - min) : 0, values);
    return true;
}

produce_result produce_height_r16(resource *r, arena *scratch, buffer *out, problem *why) {
    uint16_t *values = buffer_extend(out, PD_TILE_SAMPLES * sizeof *values);
    return scale_heights(r, values, scratch, why) ? PRODUCE_DONE : PRODUCE_FAILED;
}

produce_result produce_height_png(resource *r, arena *scratch, buffer *out, problem *why) {
    image picture = image_take(PD_TILE_SIDE, PD_TILE_SIDE, IMAGE_GREY16, scratch);
    uint16_t *values = (uint16_t *)picture.pixels;
    if (!scale_heights(r, values, scratch, why))
        return PRODUCE_FAILED;
    for (int k = 0; k < PD_TILE_SAMPLES; k++)
        values[k] = __builtin_bswap16(values[k]);
    png_encode(picture, out, scratch);
    return PRODUCE_DONE;
}
