// Produces image tiles: colour, normals, and the surface channels and materials for a game's own
// shaders.
#include "server/producers/image_tiles.h"

#include "server/producers/route_handlers.h"
#include "server/terrain/look/paint.h"
#include "server/terrain/query/ground_cover.h"
#include "server/terrain/tectonics/plates_layer.h"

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

bool check_theme(const resource *r, problem *why) {
    return r->query.show != SHOW_PLATES || definition_has_layer(r->definition, &plates_layer) ||
           FAIL_WITH(why, STATUS_NOT_FOUND, "%s has no plates layer", r->definition->id);
}

static image themed_image(const resource *r, arena *scratch) {
    if (r->query.show == SHOW_COLOR)
        return color_image(r->world, area_of(r), r->query.water, scratch);
    image picture = image_take(PD_TILE_SIDE, PD_TILE_SIDE, IMAGE_RGB, scratch);
    draw_false_colour(r->world, r->query.show, area_of(r), picture.pixels, scratch);
    return picture;
}

produce_result produce_color_png(resource *r, arena *scratch, buffer *out, problem *why) {
    png_encode(themed_image(r, scratch), out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_color_jpg(resource *r, arena *scratch, buffer *out, problem *why) {
    jpeg_encode(themed_image(r, scratch), out);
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
    heightfield samples = synthesise(&r->world->ground, area_of(r), WANT_LOOK, scratch);
    image picture = image_take(PD_TILE_SIDE, PD_TILE_SIDE, IMAGE_RGBA, scratch);
    for (int k = 0; k < PD_TILE_SAMPLES; k++)
        paint_surface(&r->world->ground, &samples, k, picture.pixels + 4 * k);
    png_encode(picture, out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_materials_png(resource *r, arena *scratch, buffer *out, problem *why) {
    surface s = surface_make(&r->world->ground, area_of(r), WANT_LOOK, scratch);
    material_map map = material_map_make(r->world, &s, scratch);
    image picture = image_take(PD_TILE_SIDE, PD_TILE_SIDE, IMAGE_RGBA, scratch);
    for (int k = 0; k < PD_TILE_SAMPLES; k++)
        memcpy(picture.pixels + MATERIAL_SOIL * k, map.shares[k], MATERIAL_SOIL);
    png_encode(picture, out, scratch);
    return PRODUCE_DONE;
}
