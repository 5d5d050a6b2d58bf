// Produces a patch: one flat, north-up square, in the forms that engines' terrain tools import.
#include "server/base/integers.h"
#include "server/base/json_writer.h"
#include "server/encode/gltf_model.h"
#include "server/export/engine_settings.h"
#include "server/export/height_encodings.h"
#include "server/export/projected_raster.h"
#include "server/mesh/patch_model.h"
#include "server/producers/parameter_defaults.h"
#include "server/producers/route_handlers.h"

enum { MAX_MESH_SAMPLES = 2049 };

constexpr double DEFAULT_SIZE = 4096.0; // metres; at most half the radius on a small planet
constexpr double MAX_SIZE_IN_RADII = 2.0;

static double size_of(const resource *r) {
    return isnan(r->query.size) ? fmin(DEFAULT_SIZE, r->definition->ground.shape.radius / 2)
                                : r->query.size;
}

static double spacing_of(const resource *r) {
    return size_of(r) / (r->query.samples - 1);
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

static projected_raster patch_raster(const resource *r) {
    pd_lat_lon centre = {.lat = r->query.lat, .lon = r->query.lon};
    pixel_grid grid = azimuthal_grid(&r->world->ground, centre, r->query.samples, spacing_of(r));
    return (projected_raster){.grid = grid, .source = query_sampler(r, grid.depth)};
}

typedef struct {
    projected_raster raster;
    int count;
    double *heights;
    double min, max; // the heights that 16 bits span; only read_heights_and_range sets them
} patch_heights;

// `water` is as for render_heights.
static patch_heights read_heights(const resource *r, double *water, arena *scratch) {
    patch_heights patch = {.raster = patch_raster(r), .count = r->query.samples * r->query.samples};
    patch.heights = ARENA_ARRAY(scratch, double, patch.count);
    render_heights(&patch.raster, patch.heights, water, scratch);
    return patch;
}

// The range is the query's `min` and `max`, which default to the patch's lowest and highest points.
static bool read_heights_and_range(resource *r, patch_heights *out, arena *scratch, problem *why) {
    *out = read_heights(r, nullptr, scratch);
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
    patch_heights patch = read_heights(r, nullptr, scratch);
    heights_to_floats(patch.heights, patch.count,
                      buffer_extend(out, (size_t)patch.count * sizeof(float)));
    return PRODUCE_DONE;
}

produce_result produce_patch_water(resource *r, arena *scratch, buffer *out, problem *why) {
    int count = r->query.samples * r->query.samples;
    double *water = ARENA_ARRAY(scratch, double, count);
    water_raise_to_ground(water, read_heights(r, water, scratch).heights, count);
    heights_to_floats(water, count, buffer_extend(out, (size_t)count * sizeof(float)));
    return PRODUCE_DONE;
}

produce_result produce_patch_r16(resource *r, arena *scratch, buffer *out, problem *why) {
    patch_heights patch;
    if (!read_heights_and_range(r, &patch, scratch, why))
        return PRODUCE_FAILED;
    heights_to_16_bits(patch.heights, patch.count, patch.min, patch.max,
                       buffer_extend(out, (size_t)patch.count * sizeof(uint16_t)));
    return PRODUCE_DONE;
}

produce_result produce_patch_png(resource *r, arena *scratch, buffer *out, problem *why) {
    image picture = image_take(r->query.samples, r->query.samples, IMAGE_GREY16, scratch);
    patch_heights patch;
    if (!read_heights_and_range(r, &patch, scratch, why))
        return PRODUCE_FAILED;
    heights_to_16_bits(patch.heights, patch.count, patch.min, patch.max,
                       (uint16_t *)picture.pixels);
    png_encode(picture, out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_patch_color(resource *r, arena *scratch, buffer *out, problem *why) {
    projected_raster raster = patch_raster(r);
    png_encode(render_colours(&raster, scratch), out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_patch_surface(resource *r, arena *scratch, buffer *out, problem *why) {
    projected_raster raster = patch_raster(r);
    png_encode(render_surface(&raster, scratch), out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_patch_normal(resource *r, arena *scratch, buffer *out, problem *why) {
    projected_raster raster = patch_raster(r);
    png_encode(render_tangent_normals(&raster, 1, scratch), out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_patch_materials(resource *r, arena *scratch, buffer *out, problem *why) {
    projected_raster raster = patch_raster(r);
    png_encode(render_materials(&raster, scratch), out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_patch_flow(resource *r, arena *scratch, buffer *out, problem *why) {
    projected_raster raster = patch_raster(r);
    png_encode(render_flow(&raster, scratch), out, scratch);
    return PRODUCE_DONE;
}

produce_result produce_patch_mesh(resource *r, arena *scratch, buffer *out, problem *why) {
    int side = r->query.samples;
    double *water = r->query.water ? ARENA_ARRAY(scratch, double, side *side) : nullptr;
    patch_heights patch = read_heights(r, water, scratch);
    mesh_colors colors = r->query.colors;
    image picture = colors == COLORS_NONE ? (image){} : render_colours(&patch.raster, scratch);
    model m =
        patch_model((patch_grid){.side = side,
                                 .spacing = spacing_of(r),
                                 .height = patch.heights,
                                 .water = water,
                                 .colours = colors == COLORS_VERTEX ? picture.pixels : nullptr},
                    scratch);
    if (colors == COLORS_TEXTURE)
        jpeg_encode(picture, &m.jpeg);
    gltf_encode_model(&m, r->query.compression, out, scratch);
    deallocate(m.jpeg.bytes);
    return PRODUCE_DONE;
}

produce_result produce_patch_info(resource *r, arena *scratch, buffer *out, problem *why) {
    patch_heights patch;
    if (!read_heights_and_range(r, &patch, scratch, why))
        return PRODUCE_FAILED;
    json_open(out, nullptr, '{');
    json_number(out, "lat", r->query.lat);
    json_number(out, "lon", r->query.lon);
    json_number(out, "size", size_of(r));
    json_number(out, "samples", r->query.samples);
    json_number(out, "spacing", spacing_of(r));
    json_number(out, "level", max_int(0, patch.raster.grid.depth - PD_TILE_DEPTH));
    json_number(out, "min_height", patch.min);
    json_number(out, "max_height", patch.max);
    json_number(out, "sea_level", r->world->ground.sea_level);
    engine_settings_write((patch_extent){.samples = r->query.samples,
                                         .size = size_of(r),
                                         .spacing = spacing_of(r),
                                         .min = patch.min,
                                         .max = patch.max},
                          out);
    buffer_text(out, "}\n");
    return PRODUCE_DONE;
}
