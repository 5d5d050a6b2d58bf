// Tiles for drawing: colour, normals, and the channels for a game's own shaders.
#include "server/api/looks.h"

#include "server/api/producers.h"
#include "server/terrain/diagram.h"
#include "server/terrain/geography.h"
#include "server/terrain/paint.h"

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

PD_KERNEL(pack_normals, (float_vectors normal, int start, uint8_t *pixels),
          (normal, start, pixels)) {
    PD_INDEPENDENT
    for (int k = 0; k < PD_TILE_SIDE; k++) {
        pixels[3 * k] = component_to_byte(normal.x[start + k]);
        pixels[3 * k + 1] = component_to_byte(normal.y[start + k]);
        pixels[3 * k + 2] = component_to_byte(normal.z[start + k]);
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

produce_result produce_surface_png(resource *r, arena *scratch, buffer *out, problem *why) {
    patch samples = synthesise(&r->world->ground, area_of(r), WANT_LOOK, scratch);
    image picture = image_take(PD_TILE_SIDE, PD_TILE_SIDE, IMAGE_RGBA, scratch);
    for (int k = 0; k < PD_TILE_SAMPLES; k++)
        paint_surface(&r->world->ground, &samples, k, picture.pixels + 4 * k);
    png_encode(picture, out, scratch);
    return PRODUCE_DONE;
}
