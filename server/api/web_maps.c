// Web Mercator tiles of height and colour, and their TileJSON.
#include "common/simd.h"
#include "server/api/looks.h"
#include "server/api/producers.h"
#include "server/encode/json.h"
#include "server/terrain/probe.h"

#include <stdlib.h>

// At the equator, a pixel of zoom z is as wide as a cell of depth z + 6.
enum { SIDE = 256, PIXELS = SIDE * SIDE, ZOOM_DEPTH = 6 };

// Terrarium counts 256ths of a metre up from this far down.
#define TERRARIUM_FLOOR 32768.0

static void write_base_url(const resource *r, buffer *out) {
    const config *settings = r->service->settings;
    const endpoint *own = &settings->listen;
    if (*settings->public_url)
        buffer_format(out, "%s", settings->public_url);
    else if (r->host)
        buffer_format(out, "http://%s", r->host);
    else
        buffer_format(out, strchr(own->host, ':') ? "http://[%s]:%d" : "http://%s:%d", own->host,
                      own->port);
}

static produce_result write_tilejson(const resource *r, const char *kind, const char *encoding,
                                     buffer *out) {
    buffer base = {0};
    write_base_url(r, &base);
    json_open(out, NULL, '{');
    json_string(out, "tilejson", "3.0.0");
    json_string(out, "name", "%s %s", r->world->id, kind);
    json_open(out, "tiles", '[');
    json_string(out, NULL, "%s" PLANETS_PATH "/%s@%s/xyz/%s/{z}/{x}/{y}.png", (char *)base.bytes,
                r->world->id, r->world->version, kind);
    json_close(out, ']');
    json_number(out, "minzoom", 0);
    json_number(out, "maxzoom", terrain_finest_depth(&r->world->ground) - ZOOM_DEPTH);
    json_number(out, "tileSize", SIDE);
    if (encoding)
        json_string(out, "encoding", "%s", encoding);
    buffer_text(out, "}\n");
    free(base.bytes);
    return PRODUCE_DONE;
}

produce_result produce_terrarium_json(resource *r, arena *scratch, buffer *out, problem *why) {
    return write_tilejson(r, "terrarium", "terrarium", out);
}

produce_result produce_color_json(resource *r, arena *scratch, buffer *out, problem *why) {
    return write_tilejson(r, "color", NULL, out);
}

typedef struct {
    const planet *world;
    arena *scratch;
    uint8_t *pixels;
} canvas;

static void draw_heights(window area, const probe *group, int count, void *context) {
    const canvas *c = context;
    patch samples = synthesise(&c->world->ground, area, WANT_HEIGHT, c->scratch);
    for (const probe *p = group; p < group + count; p++) {
        double code = (probe_height(&samples, p) + TERRARIUM_FLOOR) * 256 + 0.5;
        uint32_t held = code < 0 ? 0 : code > 0xffffff ? 0xffffff : (uint32_t)code;
        for (int channel = 0; channel < 3; channel++)
            c->pixels[3 * p->index + channel] = (uint8_t)(held >> 8 * (2 - channel));
    }
}

static void draw_colours(window area, const probe *group, int count, void *context) {
    const canvas *c = context;
    image source = color_image(c->world, area, true, c->scratch);
    for (const probe *p = group; p < group + count; p++) {
        const uint8_t *top =
            source.pixels + 3 * ((p->cell.j - area.j) * area.columns + p->cell.i - area.i);
        const uint8_t *bottom = top + 3 * area.columns;
        for (int k = 0; k < 3; k++)
            c->pixels[3 * p->index + k] =
                (uint8_t)lrintf(pd_mix(pd_mix(top[k], top[k + 3], p->right),
                                       pd_mix(bottom[k], bottom[k + 3], p->right), p->down));
    }
}

static produce_result draw_tile(const resource *r, probe_visitor *draw, arena *scratch,
                                buffer *out) {
    // Each axis of the map runs from -π to π.
    double pixel = ldexp(2 * PD_PI / SIDE, -r->tile.level);
    pd_vec3 meridians[SIDE];
    for (int column = 0; column < SIDE; column++) {
        double lon = ((double)r->tile.x * SIDE + column + 0.5) * pixel - PD_PI;
        meridians[column] = (pd_vec3){cos(lon), sin(lon), 0};
    }
    probe *probes = ARENA_ARRAY(scratch, probe, PIXELS);
    for (int row = 0; row < SIDE; row++) {
        double north = PD_PI - ((double)r->tile.y * SIDE + row + 0.5) * pixel;
        double ring = 1 / cosh(north);
        pd_vec3 axis = {0, 0, tanh(north)};
        for (int index = row * SIDE; index < (row + 1) * SIDE; index++)
            probes[index] = probe_locate(r->world->ground.shape.mapping,
                                         pd_along(axis, meridians[index % SIDE], ring),
                                         r->tile.level + ZOOM_DEPTH, index);
    }
    image picture = image_take(SIDE, SIDE, IMAGE_RGB, scratch);
    probe_groups(probes, PIXELS, draw, &(canvas){r->world, scratch, picture.pixels}, scratch);
    png_encode(picture, out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_terrarium_xyz(resource *r, arena *scratch, buffer *out, problem *why) {
    return draw_tile(r, draw_heights, scratch, out);
}

produce_result produce_color_xyz(resource *r, arena *scratch, buffer *out, problem *why) {
    return draw_tile(r, draw_colours, scratch, out);
}
