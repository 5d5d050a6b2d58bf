// Produces the whole planet as one mesh, or as a list of cells.
#include "server/producers/globes.h"

#include "server/base/integers.h"
#include "server/base/json_writer.h"
#include "server/encode/gltf_model.h"
#include "server/encode/obj.h"
#include "server/export/globe_cells.h"
#include "server/mesh/globe_model.h"
#include "server/producers/maps.h"
#include "server/producers/route_handlers.h"

enum { MAX_TRIANGLES = 6000000, MAX_FLAT_TRIANGLES = 2100000 };

// What each base allows for `detail`. The maxima keep a globe within the two limits above.
static const struct {
    int min, initial, max, max_flat;
    map_projection texture; // for a base that has UVs
} details[] = {
    [BASE_ICO] = {.min = 0, .initial = 6, .max = 9, .max_flat = 8, .texture = MAP_ICO},
    [BASE_UV] = {.min = 2, .initial = 128, .max = 1200, .max_flat = 720, .texture = MAP_EQUIRECT},
    [BASE_NORMALIZED] = {.min = 1, .initial = 80, .max = 700, .max_flat = 416, .texture = MAP_CUBE},
    [BASE_SPHERIFIED] = {.min = 1, .initial = 80, .max = 700, .max_flat = 416, .texture = MAP_CUBE},
    [BASE_GOLDBERG] = {.min = 0, .initial = 5, .max = 8, .max_flat = 7},
    [BASE_DELAUNAY] = {.min = 12, .initial = 40000, .max = 2000000, .max_flat = 1000000},
    [BASE_VORONOI] = {.min = 12, .initial = 10000, .max = 1000000, .max_flat = 350000},
    [BASE_VOXEL] = {.min = 0, .initial = 1, .max = 3, .max_flat = 2},
};

static int detail_of(const resource *r) {
    return r->query.detail < 0 ? details[r->query.base].initial : r->query.detail;
}

static globe_base base_of(const resource *r) {
    parameters q = r->query;
    const terrain *ground = &r->world->ground;
    return (globe_base){.kind = q.base,
                        .detail = detail_of(r),
                        .jitter = q.jitter,
                        .centers = q.centers,
                        .seed = ground->seed,
                        .texture_width = world_map_grid(ground, MAP_CUBE, q.width).width};
}

static bool base_is_available(const planet_definition *definition, base_kind base) {
    return base != BASE_VOXEL || definition_has_layer(definition, &caves_layer);
}

static int max_detail(const planet_definition *definition, base_kind base, mesh_shading shading) {
    int max_allowed = shading == SHADING_FLAT ? details[base].max_flat : details[base].max;
    int finest = definition->ground.max_level + PD_MESH_EXTRA_LEVELS;
    return base == BASE_VOXEL ? min_int(finest, max_allowed) : max_allowed;
}

void globes_describe(const planet_definition *definition, buffer *out) {
    const char *const *names = setting_find(globe_parameters, "base")->choices;
    json_open(out, "globes", '{');
    for (base_kind base = 0; names[base]; base++)
        if (base_is_available(definition, base))
            json_raw(out, names[base], "{\"min_detail\":%d,\"max_detail\":%d}", details[base].min,
                     max_detail(definition, base, SHADING_SMOOTH));
    json_close(out, '}');
}

bool globe_exceeds_default(const resource *r) {
    return r->query.detail > details[r->query.base].initial;
}

bool check_globe(const resource *r, problem *why) {
    const planet_definition *definition = r->definition;
    parameters q = r->query;
    int detail = detail_of(r), min_allowed = details[q.base].min;
    int max_allowed = max_detail(definition, q.base, q.shading);
    if (!base_is_available(definition, q.base))
        return FAIL(why, "base: %s has no caves layer, and so no voxels", r->definition->id);
    if (detail < min_allowed || detail > max_allowed)
        return FAIL(why, "detail: must be from %d to %d for this base%s, not %d", min_allowed,
                    max_allowed, q.shading == SHADING_FLAT ? " with flat shading" : "", detail);
    return true;
}

// Completes the options from the query, and builds the model.
static bool build_globe(const resource *r, globe_options *options, model *m, arena *scratch,
                        problem *why) {
    parameters q = r->query;
    double core = terrain_core(r->world->ground.shape), lowest = r->world->min_height;
    if (lowest * q.exaggeration < core)
        return FAIL(why,
                    "exaggeration: must be at most %.4g here, or the ground could pass the centre",
                    core / lowest);
    options->scale = isnan(q.radius) ? 1 : q.radius / r->world->ground.shape.radius;
    options->exaggeration = q.exaggeration;
    options->water = q.water;
    int limit = options->flat ? MAX_FLAT_TRIANGLES : MAX_TRIANGLES;
    return globe_model(r->world, *options, limit, m, scratch) ||
           FAIL(why, "detail: this level of voxels has more than %d triangles", limit);
}

// A base that has no UVs gets vertex colours in place of a texture.
produce_result produce_globe_glb(resource *r, arena *scratch, buffer *out, problem *why) {
    parameters q = r->query;
    bool textured = q.colors == COLORS_TEXTURE && base_has_uvs(q.base);
    bool flat = q.shading == SHADING_FLAT;
    globe_options options = {
        .grid = base_of(r),
        .flat = flat,
        .normal_mapped = textured && !flat,
        .vertex_colours = q.colors == COLORS_NONE || textured ? nullptr : &r->world->colours};
    model m;
    if (!build_globe(r, &options, &m, scratch, why))
        return PRODUCE_FAILED;
    projected_raster texture = map_raster(r, details[q.base].texture);
    size_t mark = scratch->used;
    if (textured)
        jpeg_encode(render_colours(&texture, scratch), &m.jpeg);
    arena_rewind(scratch, mark);
    if (options.normal_mapped)
        png_encode(render_tangent_normals(&texture, q.exaggeration, scratch), &m.normal_png,
                   scratch);
    arena_rewind(scratch, mark);
    gltf_encode_model(&m, q.compression, out, scratch);
    deallocate(m.jpeg.bytes);
    deallocate(m.normal_png.bytes);
    return PRODUCE_DONE;
}

produce_result produce_globe_obj(resource *r, arena *scratch, buffer *out, problem *why) {
    globe_options options = {.grid = base_of(r),
                             .flat = r->query.shading == SHADING_FLAT,
                             .vertex_colours =
                                 r->query.colors == COLORS_NONE ? nullptr : &r->world->colours};
    options.grid.polygons = !options.flat;
    model m;
    if (!build_globe(r, &options, &m, scratch, why))
        return PRODUCE_FAILED;
    obj_encode(&m, out);
    return PRODUCE_DONE;
}

bool check_cells(const resource *r, problem *why) {
    return base_has_cells(r->query.base)
               ? check_globe(r, why)
               : FAIL(why, "base: must be goldberg or voronoi, which have cells");
}

produce_result produce_globe_cells(resource *r, arena *scratch, buffer *out, problem *why) {
    globe_cells_write(r->world, base_of(r), out, scratch);
    return PRODUCE_DONE;
}
