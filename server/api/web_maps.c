// Web Mercator tiles of height and colour, and their TileJSON.
#include "common/simd.h"
#include "server/api/canvas.h"
#include "server/api/producers.h"
#include "server/api/query_string.h"
#include "server/base/circle.h"
#include "server/base/json.h"

#include <stdlib.h>

// At the equator, a pixel of zoom z is as wide as a cell of depth z + 6.
enum { SIDE = 256, PIXELS = SIDE * SIDE, ZOOM_DEPTH = 6 };

// Terrarium counts 256ths of a metre up from this far down.
#define TERRARIUM_FLOOR 32768.0

// An answer that holds its client's own Host must not be kept for others, so it is not immutable.
static void write_base_url(resource *r, buffer *out) {
    const config *settings = r->service->settings;
    if (*settings->public_url) {
        buffer_format(out, "%s", settings->public_url);
        return;
    }
    r->versioned = false;
    if (r->host)
        buffer_format(out, "http://%s", r->host);
    else
        buffer_format(out, "%s", endpoint_to_url(settings->listen).text);
}

static produce_result write_tilejson(resource *r, const char *kind, const char *encoding,
                                     buffer *out) {
    buffer url = {0};
    write_base_url(r, &url);
    buffer_format(&url, PLANETS_PATH "/%s@%s/xyz/%s/{z}/{x}/{y}.png", r->world->id,
                  r->world->version, kind);
    if (r->route->parameters)
        parameters_write(r->route->parameters, &r->query, &url);
    json_open(out, NULL, '{');
    json_string(out, "tilejson", "3.0.0");
    json_string(out, "name", "%s %s", r->world->id, kind);
    json_open(out, "tiles", '[');
    json_string(out, NULL, "%.*s", (int)url.size, (char *)url.bytes);
    json_close(out, ']');
    json_number(out, "minzoom", 0);
    json_number(out, "maxzoom", terrain_finest_depth(&r->world->ground) - ZOOM_DEPTH);
    json_number(out, "tileSize", SIDE);
    if (encoding)
        json_string(out, "encoding", "%s", encoding);
    buffer_text(out, "}\n");
    deallocate(url.bytes);
    return PRODUCE_DONE;
}

produce_result produce_terrarium_json(resource *r, arena *scratch, buffer *out, problem *why) {
    return write_tilejson(r, "terrarium", "terrarium", out);
}

produce_result produce_color_json(resource *r, arena *scratch, buffer *out, problem *why) {
    return write_tilejson(r, "color", NULL, out);
}

// Each axis of the map runs from -π to π.
static void project(const canvas *c, double column, int row, int count, pd_vec3 *out) {
    const pd_tile *tile = c->frame;
    double pixel = ldexp(1.0 / SIDE, -tile->level);
    double north = PD_PI * (1 - 2 * ((double)tile->y * SIDE + row + 0.5) * pixel);
    along_parallel(1 / cosh(north), tanh(north),
                   ((double)tile->x * SIDE + column + 0.5) * pixel + 0.5, pixel, count, out);
}

static canvas canvas_of(const resource *r) {
    return (canvas){.source = canvas_source(r, r->tile.level + ZOOM_DEPTH),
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
