// Tiles for drawing: colour, normals, and the channels for a game's own shaders.
#include "server/api/looks.h"

#include "server/api/producers.h"
#include "server/terrain/climate.h"
#include "server/terrain/diagram.h"
#include "server/terrain/geography.h"
#include "server/terrain/paint.h"

// `surface` holds temperature in half degrees from this.
#define COLDEST (-64.0f)

image color_image(const planet *world, window area, bool water, arena *scratch) {
    image picture = image_take(area.columns, area.rows, IMAGE_RGB, scratch);
    size_t mark = scratch->used;
    surface s = surface_make(&world->ground, area, WANT_LOOK, scratch);
    paint(&world->ground, &world->colours, &s, water, picture.pixels);
    arena_rewind(scratch, mark);
    return picture;
}

static window area_of(const resource *r) {
    return window_of_tile(r->tile, PD_TILE_DEPTH);
}

static bool themed_image(const resource *r, image *picture, arena *scratch, problem *why) {
    const terrain *ground = &r->world->ground;
    if (r->query.show == SHOW_COLOR) {
        *picture = color_image(r->world, area_of(r), r->query.water, scratch);
        return true;
    }
    if (r->query.show == SHOW_PLATES && !(ground->geography && ground->geography->plate))
        return FAIL_WITH(why, STATUS_NOT_FOUND, "%s has no plates layer", r->world->id);
    *picture = image_take(PD_TILE_SIDE, PD_TILE_SIDE, IMAGE_RGB, scratch);
    (r->query.show == SHOW_PLATES ? diagram_plates : diagram_biomes)(ground, area_of(r),
                                                                     picture->pixels, scratch);
    return true;
}

produce_result produce_color_png(resource *r, arena *scratch, buffer *out, problem *why) {
    image picture;
    if (!themed_image(r, &picture, scratch, why))
        return PRODUCE_FAILED;
    png_encode(picture, out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_color_jpg(resource *r, arena *scratch, buffer *out, problem *why) {
    image picture;
    if (!themed_image(r, &picture, scratch, why))
        return PRODUCE_FAILED;
    jpeg_encode(picture, out);
    return PRODUCE_DONE;
}

PD_INLINE uint8_t to_byte(float value) {
    return (uint8_t)(int)pd_clamp(value + 0.5f, 0, UINT8_MAX);
}

PD_KERNEL(pack_normals, (vectors normal, int start, uint8_t *pixels), (normal, start, pixels)) {
    const float half = UINT8_MAX / 2.0f;
    PD_INDEPENDENT
    for (int k = 0; k < PD_TILE_SIDE; k++) {
        pixels[3 * k] = to_byte(half + half * (float)normal.x[start + k]);
        pixels[3 * k + 1] = to_byte(half + half * (float)normal.y[start + k]);
        pixels[3 * k + 2] = to_byte(half + half * (float)normal.z[start + k]);
    }
}

produce_result produce_normal_png(resource *r, arena *scratch, buffer *out, problem *why) {
    surface s = surface_make(&r->world->ground, area_of(r), WANT_HEIGHT, scratch);
    image picture = image_take(PD_TILE_SIDE, PD_TILE_SIDE, IMAGE_RGB, scratch);
    for (int row = 0; row < PD_TILE_SIDE; row++)
        pack_normals(s.normal, surface_index(&s, 0, row), picture.pixels + 3 * PD_TILE_SIDE * row);
    png_encode(picture, out, scratch);
    return PRODUCE_DONE;
}

// Alpha is the one channel that is never 0, because some decoders premultiply by it.
produce_result produce_surface_png(resource *r, arena *scratch, buffer *out, problem *why) {
    const terrain *ground = &r->world->ground;
    patch samples = synthesise(ground, area_of(r), WANT_LOOK, scratch);
    attributes a = samples.about;
    image picture = image_take(PD_TILE_SIDE, PD_TILE_SIDE, IMAGE_RGBA, scratch);
    uint8_t *pixel = picture.pixels;
    for (int k = 0; k < PD_TILE_SAMPLES; k++) {
        *pixel++ = (uint8_t)biome_at(samples.height[k], a.water[k], ground->sea_level,
                                     a.temperature[k], a.moisture[k]);
        *pixel++ = a.water[k] > samples.height[k] ? UINT8_MAX : 0;
        *pixel++ = to_byte(a.moisture[k] * UINT8_MAX);
        *pixel++ = to_byte(pd_clamp(2 * (a.temperature[k] - COLDEST), 1, UINT8_MAX));
    }
    png_encode(picture, out, scratch);
    return PRODUCE_DONE;
}
