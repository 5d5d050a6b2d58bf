// One flat, north-up landscape, in the forms that engines' terrain tools import.
#include "server/base/deterministic_trig.h"
#include "server/base/json.h"
#include "server/encode/gltf_model.h"
#include "server/export/canvas.h"
#include "server/export/importers.h"
#include "server/mesh/patch_model.h"
#include "server/producers/producers.h"
#include "server/producers/query.h"

#include <stdlib.h>

enum { MAX_MESH_SAMPLES = 2049 };

#define DEFAULT_SIZE 4096.0
#define MAX_SIZE_IN_RADII 2.0

// An azimuthal equidistant projection. `east` and `south` are the angles from sample to sample.
typedef struct {
    pd_vec3 up, east, south;
    double size, spacing;
} patch_frame;

static void project(const canvas *c, double column, int row, int count, pd_vec3 *out) {
    const patch_frame *f = c->frame;
    double middle = (c->width - 1) / 2.0;
    for (int k = 0; k < count; k++) {
        pd_vec3 away = pd_along(pd_scale(f->south, row - middle), f->east, column + k - middle);
        double squared = pd_dot(away, away), cosine = 1, sine = 1; // the sine over the angle
        for (int n = 18; n > 0; n -= 2) {
            cosine = 1 - cosine * squared * (1.0 / (n * (n - 1)));
            sine = 1 - sine * squared * (1.0 / (n * (n + 1)));
        }
        out[k] = pd_along(pd_scale(f->up, cosine), away, sine);
    }
}

static double size_of(const resource *r) {
    return isnan(r->query.size) ? fmin(DEFAULT_SIZE, r->definition->ground.shape.radius / 2)
                                : r->query.size;
}

bool check_patch(const resource *r, problem *why) {
    double largest = MAX_SIZE_IN_RADII * r->definition->ground.shape.polar_radius;
    return size_of(r) <= largest ? check_theme(r, why)
                                 : FAIL(why, "size: must be at most %.15g here (metres)", largest);
}

bool check_patch_mesh(const resource *r, problem *why) {
    return r->query.samples <= MAX_MESH_SAMPLES
               ? check_patch(r, why)
               : FAIL(why, "samples: must be from 2 to %d for a mesh", MAX_MESH_SAMPLES);
}

// A spheroid curves by different radii along its meridians and across them.
static canvas patch_canvas(const resource *r, patch_frame *f) {
    const terrain *ground = &r->world->ground;
    parameters q = r->query;
    pd_vec3 up = on_sphere(q.lat, q.lon), east = on_sphere(0, q.lon + 90);
    double squash = ground->shape.polar_radius / ground->shape.radius;
    double shrink = 1 - (1 - squash * squash) * up.z * up.z, spacing = size_of(r) / (q.samples - 1);
    double across = ground->shape.radius / sqrt(shrink), along = across * squash * squash / shrink;
    *f = (patch_frame){up, pd_scale(east, spacing / across),
                       pd_scale(pd_cross(east, up), spacing / along), size_of(r), spacing};
    return (canvas){.source = query_sampler(r, sampler_depth(ground, spacing)),
                    .width = q.samples,
                    .height = q.samples,
                    .project = project,
                    .frame = f};
}

typedef struct {
    patch_frame frame;
    canvas view;
    int count;
    double *heights, min, max;
} relief;

static void survey(const resource *r, relief *out, double *water, arena *scratch) {
    out->view = patch_canvas(r, &out->frame);
    out->count = r->query.samples * r->query.samples;
    out->heights = ARENA_ARRAY(scratch, double, out->count);
    canvas_heights(&out->view, out->heights, water, scratch);
}

// Also finds the heights that 16 bits span: those of the options, or else the patch's own range.
static bool survey_range(resource *r, relief *out, arena *scratch, problem *why) {
    survey(r, out, NULL, scratch);
    double lowest = out->heights[0], highest = lowest;
    for (const double *h = out->heights; h < out->heights + out->count; h++) {
        lowest = *h < lowest ? *h : lowest;
        highest = *h > highest ? *h : highest;
    }
    highest += highest == lowest; // importers need some range, even of level ground
    default_to(&r->query.min, lowest);
    default_to(&r->query.max, highest);
    return query_range(r, &out->min, &out->max, why);
}

produce_result produce_patch_f32(resource *r, arena *scratch, buffer *out, problem *why) {
    relief land;
    survey(r, &land, NULL, scratch);
    float *values = buffer_extend(out, (size_t)land.count * sizeof *values);
    for (int k = 0; k < land.count; k++)
        values[k] = (float)land.heights[k];
    return PRODUCE_DONE;
}

produce_result produce_patch_r16(resource *r, arena *scratch, buffer *out, problem *why) {
    relief land;
    if (!survey_range(r, &land, scratch, why))
        return PRODUCE_FAILED;
    heights_to_16_bits(land.heights, land.count, land.min, land.max,
                       buffer_extend(out, (size_t)land.count * sizeof(uint16_t)));
    return PRODUCE_DONE;
}

produce_result produce_patch_png(resource *r, arena *scratch, buffer *out, problem *why) {
    image picture = image_take(r->query.samples, r->query.samples, IMAGE_GREY16, scratch);
    relief land;
    if (!survey_range(r, &land, scratch, why))
        return PRODUCE_FAILED;
    heights_to_16_bits(land.heights, land.count, land.min, land.max, (uint16_t *)picture.pixels);
    png_encode(picture, out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_patch_color(resource *r, arena *scratch, buffer *out, problem *why) {
    patch_frame frame;
    canvas c = patch_canvas(r, &frame);
    png_encode(canvas_colours(&c, scratch), out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_patch_surface(resource *r, arena *scratch, buffer *out, problem *why) {
    patch_frame frame;
    canvas c = patch_canvas(r, &frame);
    png_encode(canvas_surface(&c, scratch), out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_patch_mesh(resource *r, arena *scratch, buffer *out, problem *why) {
    int side = r->query.samples;
    double *water = r->query.water ? ARENA_ARRAY(scratch, double, side *side) : NULL;
    relief land;
    survey(r, &land, water, scratch);
    mesh_colors colors = r->query.colors;
    image picture = colors == COLORS_NONE ? (image){0} : canvas_colours(&land.view, scratch);
    model m =
        landscape_model((landscape){.side = side,
                                    .spacing = land.frame.spacing,
                                    .height = land.heights,
                                    .water = water,
                                    .colours = colors == COLORS_VERTEX ? picture.pixels : NULL},
                        scratch);
    if (colors == COLORS_TEXTURE)
        jpeg_encode(picture, &m.jpeg);
    gltf_encode_model(&m, r->query.compression, out, scratch);
    deallocate(m.jpeg.bytes);
    return PRODUCE_DONE;
}

produce_result produce_patch_info(resource *r, arena *scratch, buffer *out, problem *why) {
    relief land;
    if (!survey_range(r, &land, scratch, why))
        return PRODUCE_FAILED;
    json_open(out, NULL, '{');
    json_number(out, "lat", r->query.lat);
    json_number(out, "lon", r->query.lon);
    json_number(out, "size", land.frame.size);
    json_number(out, "samples", r->query.samples);
    json_number(out, "spacing", land.frame.spacing);
    json_number(out, "level", fmax(0, land.view.source.depth - PD_TILE_DEPTH));
    json_number(out, "min_height", land.min);
    json_number(out, "max_height", land.max);
    json_number(out, "sea_level", r->world->ground.sea_level);
    importers_write((patch_extent){.samples = r->query.samples,
                                   .size = land.frame.size,
                                   .spacing = land.frame.spacing,
                                   .min = land.min,
                                   .max = land.max},
                    out);
    buffer_text(out, "}\n");
    return PRODUCE_DONE;
}
