#include "server/producers/web_maps.h"

#include "common/simd.h"
#include "server/base/deterministic_trig.h"
#include "server/export/canvas.h"
#include "server/producers/producers.h"
#include "server/producers/query.h"

#include <stdlib.h>

enum { SIDE = WEB_MAP_SIDE, PIXELS = SIDE * SIDE };

// Terrarium counts 256ths of a metre up from this far down.
#define TERRARIUM_FLOOR 32768.0

// Each axis of the map runs from -π to π.
static void project(const canvas *c, double column, int row, int count, pd_vec3 *out) {
    const pd_tile *tile = c->frame;
    double pixel = ldexp(1.0 / SIDE, -tile->level);
    double north = PD_PI * (1 - 2 * ((double)tile->y * SIDE + row + 0.5) * pixel);
    along_parallel(1 / cosh(north), tanh(north),
                   ((double)tile->x * SIDE + column + 0.5) * pixel + 0.5, pixel, count, out);
}

static canvas canvas_of(const resource *r) {
    return (canvas){.source = query_sampler(r, r->tile.level + ZOOM_DEPTH),
                    .width = SIDE,
                    .height = SIDE,
                    .project = project,
                    .frame = &r->tile};
}

produce_result produce_terrarium_xyz(resource *r, arena *scratch, buffer *out, problem *why) {
    canvas c = canvas_of(r);
    double *heights = ARENA_ARRAY(scratch, double, PIXELS);
    canvas_heights(&c, heights, NULL, scratch);
    image picture = image_take(SIDE, SIDE, IMAGE_RGB, scratch);
    for (int k = 0; k < PIXELS; k++) {
        double code = (heights[k] + TERRARIUM_FLOOR) * 256 + 0.5;
        uint32_t held = code < 0 ? 0 : code > 0xffffff ? 0xffffff : (uint32_t)code;
        for (int channel = 0; channel < 3; channel++)
            picture.pixels[3 * k + channel] = (uint8_t)(held >> 8 * (2 - channel));
    }
    png_encode(picture, out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_color_xyz(resource *r, arena *scratch, buffer *out, problem *why) {
    canvas c = canvas_of(r);
    png_encode(canvas_colours(&c, scratch), out, scratch);
    return PRODUCE_DONE;
}
