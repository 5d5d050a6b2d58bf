// Produces tiles of ground heights and of water levels, in each format.
#include "server/export/height_encodings.h"
#include "server/producers/parameter_defaults.h"
#include "server/producers/route_handlers.h"

#include "server/encode/image.h"
#include "server/encode/ptile.h"
#include "server/terrain/core/synthesis.h"

static heightfield samples_of(const resource *r, want wanted, arena *scratch) {
    return synthesise(&r->world->ground, window_of_tile(r->tile, PD_TILE_DEPTH), wanted, scratch);
}

static const double *heights_of(const resource *r, arena *scratch) {
    return samples_of(r, WANT_HEIGHT, scratch).height;
}

// Returns the water's level at each sample, or the ground's height where it is dry.
static const double *water_of(const resource *r, arena *scratch) {
    heightfield samples = samples_of(r, WANT_WATER, scratch);
    water_raise_to_ground(samples.about.water, samples.height, PD_TILE_SAMPLES);
    return samples.about.water;
}

static produce_result write_ptile(const resource *r, const double *heights, arena *scratch,
                                  buffer *out) {
    double step = pd_height_step(r->world->ground.shape, r->tile.level + PD_TILE_DEPTH);
    ptile_encode(r->tile, heights, step, out, scratch);
    return PRODUCE_DONE;
}

static produce_result write_f32(const double *heights, buffer *out) {
    heights_to_floats(heights, PD_TILE_SAMPLES,
                      buffer_extend(out, PD_TILE_SAMPLES * sizeof(float)));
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

static bool scale_heights(const resource *r, uint16_t *values, arena *scratch, problem *why) {
    double min, max;
    if (!query_range(r, &min, &max, why))
        return false;
    heights_to_16_bits(heights_of(r, scratch), PD_TILE_SAMPLES, min, max, values);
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
    png_encode(picture, out, scratch);
    return PRODUCE_DONE;
}
